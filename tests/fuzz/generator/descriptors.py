"""Fortran device code whose sizes only the run knows. Each iteration hands a section of its own to
routines, which use it through descriptors, pointers, automatic arrays and array syntax.
"""

from .hosts import Host
from .languages import INT, WIDE, plus


class Unit:
    """Statements on the vector `x`, the read-only matrix `y` and the integer `r`."""

    def __init__(self, family, depth, level):
        self.family, self.choices, self.depth, self.level = family, family.choices, depth, level
        self.type = family.type.fortran
        self.vectors, self.locals, self.lines = ["x"], ["integer :: k, m"], ["m = size(x)"]

    def small(self, value):
        return f"iand(int({value}), 127)"

    def part(self, name, count="m", is_whole=False):
        """`count` elements of a vector of m."""
        low, high = f"lbound({name}, 1)", f"ubound({name}, 1)"
        forms = [f"{name}({low}:{low} + {count} - 1)", f"{name}({high}:{high} - {count} + 1:-1)"]
        if count == "m":
            return self.choices.pick([name, *([] if is_whole else forms)])
        return self.choices.pick([*forms, f"{name}({low} + 1::2)"])

    def element(self, name):
        return f"{name}(lbound({name}, 1) + k)"

    def any(self):
        return self.choices.pick(self.vectors[::-1])

    def value(self):
        """An array of m elements."""
        one, other = self.part(self.any()), self.part(self.any())
        forms = {
            lambda: f"{one} + r": 3,
            lambda: f"{one} + 3 * {other}": 4,
            lambda: f"merge({one}, {other} + 1, {one} > 60)": 1,
            lambda: (
                f"{self.choices.pick(['cshift', 'eoshift'])}({one}, {self.choices.pick([1, -2])})"
            ): 1,
            lambda: f"{one} + [(k, k = 1, m)]": 0.7,
            lambda: f"{self.family.elemental()}({one}, r)": 1,
            lambda: f"{self.family.array_function()}({one})": 1,
            lambda: f"{one} + sum(y(:, lbound(y, 2)))": 0.7,
            lambda: f"sum(spread({one}, 1, 2), 1)": 0.3,
        }
        return self.small(self.choices.weighted(forms)())

    def assign(self):
        if self.choices.chance(0.25):
            one, other = (self.part(self.any(), "m / 2") for _ in range(2))
            return [f"{one} = {self.small(other + ' + 5')}"]
        target = self.part(self.any())
        mask = f"where ({target} > 30) " if self.choices.chance(0.2) else ""
        return [f"{mask}{target} = {self.value()}"]

    def inquire(self):
        name = self.any()
        part = self.part(name)
        value = self.choices.pick(
            [
                f"sum({part})",
                f"lbound({name}, 1) + 3 * ubound({name}, 1) + 999",
                "size(y) + 5 * ubound(y, 2) + 3 * lbound(y, 1) + 999",
                f"dot_product({part}, {self.part(self.any())})",
                f"max(0, maxval(int({part})))",
                f"{self.choices.pick(['maxloc', 'minloc'])}({part}, 1)",
                f"count({part} > 50)",
                "sum(y(lbound(y, 1)::2, :))",
                "sum(shape(y) * [1, 7])",
                "sum(maxval(y, 2))",
            ]
        )
        return [f"r = {self.small('r * 3 + ' + value)}"]

    def loop(self):
        target, source = self.element(self.any()), self.element(self.any())
        if self.choices.chance(0.4):
            clause, body = "reduction(+:r)", f"r = r + {self.small(source + ' + k')}"
        else:
            clause, body = "", f"{target} = {self.small(f'{target} + 3 * {source} + k')}"
        # Pointers may overlap in ways that would make the iterations depend on each other.
        is_shared = self.level == "vector" and (clause or not self.family.has_pointers)
        return [
            *[f"!$acc loop vector {clause}"] * bool(is_shared),
            "do k = 0, m - 1",
            body,
            "end do",
        ]

    def temporary(self):
        name, low = self.family.host.name("w"), self.choices.pick([1, 0, -2])
        kind = self.choices.weighted(
            {"automatic": 5, "allocatable": 1.5, "pointer": 2, "matrix": 1}
        )
        if kind == "pointer":
            self.family.has_pointers = True
            self.locals.append(f"{self.type}, pointer :: {name}(:)")
            lines = [f"{name}({low}:) => {self.part(self.any())}"]
        elif kind == "matrix":
            self.locals.append(f"{self.type} :: {name}({low}:{low + 1}, size(x))")
            lines = [f"{name}({row}, :) = {self.value()}" for row in (low, low + 1)]
            return [*lines, f"{self.any()} = {self.small(f'sum({name}, 1)')}"]
        elif kind == "allocatable":
            self.locals.append(f"{self.type}, allocatable, target :: {name}(:)")
            lines = [f"allocate({name}({low}:{plus('m', low - 1)}))", f"{name}(:) = {self.value()}"]
        else:
            self.locals.append(f"{self.type}, target :: {name}({low}:{plus('size(x)', low - 1)})")
            lines = [f"{name} = {self.value()}"]
        self.vectors.append(name)
        return lines

    def call(self):
        part = self.part(self.any(), self.choices.pick(["m", "m / 2"]))
        matrix = self.choices.pick(["y", "y(::2, :)", "y(:, ubound(y, 2):lbound(y, 2):-1)"])
        return [self.family.call(part, matrix, self.depth + 1, self.level)]

    def text(self):
        for _ in self.choices.many(1, 3):
            kinds = {self.assign: 3, self.inquire: 3, self.loop: 2, self.temporary: 4}
            self.lines += self.choices.weighted(kinds | {self.call: 1.5 * (self.depth < 1)})()
        ends = [f"x = {self.small(f'x + {name}')}" for name in self.vectors[1:][-1:]]
        return [*self.locals, *self.lines, *ends]


class Descriptors:
    def __init__(self, choices, language):
        self.choices, self.language, self.host = choices, language, Host(choices, language)
        self.type, self.has_pointers = choices.pick(WIDE), False
        # What is in the other file can call nothing in this one.
        self.home = self.host.source.apart if choices.chance(0.3) else self.host.source.procedures

    def elemental(self):
        name = "@" + self.host.name("each")
        self.home += [f"elemental integer function {name}(v, r)", "!$acc routine seq"]
        self.home += [f"{self.type.fortran}, intent(in) :: v", "integer, intent(in) :: r"]
        self.home += [f"{name} = int(v) * 5 + r", "end function"]
        return name

    def array_function(self):
        name = "@" + self.host.name("reversed")
        self.home += [f"pure function {name}(v) result(w)", "!$acc routine seq"]
        self.home += [
            f"{self.type.fortran}, intent(in) :: v(:)",
            f"{self.type.fortran} :: w(size(v))",
        ]
        self.home += ["w = v(size(v):1:-1) + 1", "end function"]
        return name

    def call(self, vector, matrix, depth, outer_level):
        choices, name, type = self.choices, "@" + self.host.name("routine"), self.type.fortran
        level = choices.pick(["seq", outer_level])
        low = choices.pick([1, 0, -3])
        attribute, shape = choices.weighted(
            {
                ("", f"{low}:"): 5,
                ("", f"{low}:{plus('n', low - 1)}"): 2,
                (", contiguous", f"{low}:"): 1,
            }
        )
        has_extra, passes_extra = choices.chance(0.25), choices.chance(0.5)
        body = Unit(self, depth, level).text()
        if has_extra:
            body = [f"{type}, optional, intent(in) :: z(:, :)", *body]
            body.append("if (present(z)) r = r + size(z, 2) + int(z(1, size(z, 2)))")
        parameters = {
            "n": choices.pick(["integer, intent(in) :: n", "integer, value :: n"]),
            "x": f"{type}, target{attribute} :: x({shape})",
            "y": f"{type}, intent(in) :: y({choices.pick([1, 0, 4])}:, {choices.pick([1, -1])}:)",
            "r": "integer :: r",
        } | ({"z": ""} if has_extra else {})
        self.home += filter(None, self.language.procedure(name, parameters, body, None, level))
        extra = [matrix] * (has_extra and passes_extra)
        return self.language.call(name, f"size({vector})", vector, matrix, "r", *extra)

    def triplet(self, name, dimension, may_vary):
        low, high = f"lbound({name}, {dimension})", f"ubound({name}, {dimension})"
        varying = [f"{low}:min({high}, {low} + i - 1)", f"{low} + mod(i, 3):"] * may_vary
        return self.choices.pick(
            [":", ":", "::2", f"{high}:{low}:-1", f"{high}:{low}:-3", *varying]
        )

    def program(self):
        choices, host, language = self.choices, self.host, self.language
        count, length = (
            host.size(choices.pick([3, 1, 37, 70])),
            host.size(choices.pick([5, 1, 8, 35])),
        )
        other = host.size(choices.pick([3, 2, 4]))
        sizes = choices.shuffled([count, length] + [other] * choices.chance(0.3))
        data, matrix, results = (
            host.array(self.type, sizes),
            host.array(self.type, [other, length], is_input=True),
            host.array(INT, [count]),
        )
        a, b = (host.work.views[each].actual for each in (data, matrix))
        subscripts = [
            self.triplet(a, n, True)
            if size is length
            else f"lbound({a}, {n}) + {'i' if size is count else 1}"
            for n, size in enumerate(reversed(sizes), 1)
        ]
        vector = f"{a}({', '.join(subscripts)})"
        rows = choices.pick([b, f"{b}({self.triplet(b, 1, False)}, {self.triplet(b, 2, False)})"])
        level = choices.pick(["seq", "vector"])
        body = [self.call(vector, rows, 0, level)]
        result = host.work.views[results].at(["i"])
        host.work.locals.append("integer :: i, r")
        holders, clauses = host.data_clauses([data, matrix, results])
        construct = choices.pick(["parallel loop", "kernels loop independent"])
        words = "gang" if level == "vector" else choices.pick(["", "gang vector", "gang"])
        lines = [language.directive(construct, words, "private(r)", *clauses)]
        lines += language.loop("i", "0", count.text, [f"r = {result}", *body, f"{result} = r"])
        return host.finish(lines)


def generate(choices, language):
    return Descriptors(choices, language).program()
