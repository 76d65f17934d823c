"""Fortran's array syntax in compute constructs: nested intrinsics, sides that overlap,
WHERE, FORALL and vector subscripts.

A shape is a tuple of sizes, in Fortran's order.
"""

from .hosts import Host
from .languages import DOUBLE, INT, LONG


class Arrays:
    def __init__(self, choices, language):
        self.choices, self.language, self.host = choices, language, Host(choices, language)
        self.type = choices.pick([INT, DOUBLE, LONG])
        self.sizes = [
            self.host.size(choices.pick(values), choices.chance(0.3))
            for values in ([3, 1, 5, 37], [4, 2, 33])
        ]
        self.names, self.depth = {}, 0

    def cast(self, value):
        return self.language.cast(self.type, value)

    def small(self, value):
        return self.cast(f"iand(int({value}), 127)")

    def other(self):
        return self.choices.pick(self.sizes)

    def variable(self, shape):
        known = self.names.setdefault(shape, [])
        if not known or (len(known) < 2 and self.choices.chance(0.4)):
            variable = self.host.array(self.type, shape[::-1])
            known.append(self.host.work.views[variable].actual)
            return known[-1]
        return self.choices.pick(known)

    def part(self, shape):
        """A variable or a section."""
        kind = self.choices.weighted({"whole": 5, "back": 2, "line": len(shape) == 1, "picked": 1})
        if kind == "line":
            name = self.variable((self.other(), *shape))
            return f"{name}(ubound({name}, 1), :)"
        name = self.variable(shape)
        low, high, rest = f"lbound({name}, 1)", f"ubound({name}, 1)", ", :" * (len(shape) - 1)
        order = f"{low} + mod([(k, k = 1, {shape[0].text})], {shape[0].text})"
        forms = {"back": f"{name}({high}:{low}:-1{rest})", "picked": f"{name}({order}{rest})"}
        return forms.get(kind, name)

    def mask(self, shape):
        return f"iand(int({self.value(shape)}), {self.choices.pick([1, 6])}) != 0"

    def reduced(self, shape):
        """The reduction of an array that has one more dimension, or of any for a scalar."""
        choices, place = self.choices, self.choices.below(len(shape) + 1)
        larger, dim = (*shape[:place], self.other(), *shape[place:]), f", dim={place + 1}"
        kind = choices.pick(["sum", "extreme", "count", "truth", "place", "find", "bits"])
        if not shape and kind not in ("place", "find") and choices.chance(0.6):
            larger, dim = larger + (self.other(),) * choices.chance(0.5), ""
        if kind == "count":
            return self.cast(f"count({self.mask(larger)}{dim})")
        if kind == "truth":
            function = choices.pick(["any", "all", "parity"])
            return self.cast(f"merge(3, 8, {function}({self.mask(larger)}{dim}))")
        value = self.value(larger)
        rest = dim + (f", mask={self.mask(larger)}" if choices.chance(0.25) else "")
        back = ", back=.true." * choices.chance(0.3)
        forms = {
            "sum": f"sum({value}{rest})",
            "extreme": f"max(0, maxval(int({value}){rest}))",
            "place": f"{choices.pick(['maxloc', 'minloc'])}({value}{rest}{back})",
            "find": f"findloc(iand(int({value}), 3), 1{rest}{back})",
            "bits": f"{choices.pick(['iany', 'iall', 'iparity'])}(int({value}){rest})",
        }
        return self.small(forms[kind])

    def product(self, shape):
        inner = self.other()
        left, right = (shape[:1] + (inner,), (inner,) + shape[1:])
        if len(shape) == 1 and self.choices.chance(0.5):
            left, right = (inner,), (inner, *shape)
        function = "matmul" if shape else "dot_product"
        return self.small(f"{function}({self.value(left)}, {self.value(right)})")

    def shifted(self, shape):
        function, place = self.choices.pick(["cshift", "eoshift"]), self.choices.below(len(shape))
        shift = self.choices.pick([1, -2, 7])
        if len(shape) == 2 and self.choices.chance(0.3):
            shift = f"iand(int({self.value(shape[1 - place :][:1])}), 3) - 1"
        return f"{function}({self.value(shape)}, {shift}, dim={place + 1})"

    def spread(self, shape):
        place = self.choices.below(len(shape))
        source = self.value(shape[:place] + shape[place + 1 :])
        return f"spread({source}, {place + 1}, {shape[place].text})"

    def turned(self, shape):
        form = self.choices.pick(
            ["transpose({})", f"reshape({{}}, [{shape[0].text}, {shape[1].text}])"]
        )
        return form.format(self.value(shape[::-1]))

    def added(self, shape):
        other = self.value(self.choices.pick([shape, shape, ()]))
        return f"({self.value(shape)} + {other})"

    def merged(self, shape):
        return f"merge({self.value(shape)}, {self.value(shape)}, {self.mask(shape)})"

    def leaf(self, shape):
        return self.part(shape) if shape else self.cast("s")

    def value(self, shape):
        """Whole numbers, small enough that any sum of their products is exact."""
        rank, may_nest = len(shape), self.depth < 3
        kinds = {self.added: 2, self.reduced: 3 * (rank < 2), self.product: 1, self.merged: 0.5}
        kinds |= {self.shifted: bool(rank), self.spread: rank, self.turned: 1.5 * (rank == 2)}
        self.depth += 1
        with self.choices.part():
            leaves = {self.leaf: [1, 8, 16, 1][self.depth - 1]}
            text = self.choices.weighted(leaves | (kinds if may_nest else {}))(shape)
        self.depth -= 1
        return text

    def assignment(self, shape):
        return f"{self.part(shape)} = {self.small(self.value(shape))}"

    def statement(self):
        choices = self.choices
        shape = (self.other(),) + (self.other(),) * choices.chance(0.4)
        kind = choices.weighted({"plain": 4, "scalar": 1.5, "where": 2, "forall": 1.5})
        if kind == "plain":
            return [self.assignment(shape)]
        if kind == "scalar":
            return [f"s = iand(s + int({self.value(())}), 127)"]
        if kind == "where":
            lines = [f"where ({self.mask(shape)})", self.assignment(shape)]
            lines += ["elsewhere", self.assignment(shape)] if choices.chance(0.4) else []
            return [*lines, "end where"]
        target, source = self.variable(shape), self.variable(shape)
        row, last = ":, " * (len(shape) - 1), len(shape)
        bound, other = choices.pick([("lbound", "from + j"), ("ubound", "from - j")])
        value = self.small(f"{source}({row}{other}) + j + {self.leaf(shape[:-1])}")
        mask = ", mod(j, 3) != 1" * choices.chance(0.3)
        return [
            f"to = lbound({target}, {last})",
            f"from = {bound}({source}, {last})",
            f"forall (j = 0:{shape[-1].text} - 1{mask}) {target}({row}to + j) = {value}",
        ]

    def program(self):
        choices, host = self.choices, self.host
        body = [line for _ in choices.many(1, 2) for line in self.statement()]
        host.work.locals.append("integer :: j, k, s, to, from")
        construct = choices.weighted({"kernels": 3, "serial": 1})
        _, clauses = host.data_clauses(host.shared)
        lines = self.language.construct(construct, [*clauses, "copy(s)"], [*body, "s = s + 1"])
        return host.finish(["s = opaque(9)", *lines, self.language.note(INT, "s")])


def generate(choices, language):
    return Arrays(choices, language).program()
