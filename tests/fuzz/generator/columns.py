"""A parallel loop over the columns of a table, with sums down each column, updates that need those
sums, and scalar code between them.
"""

from .languages import DOUBLE, INT, LONG, Source


class Columns:
    def __init__(self, choices, language):
        self.choices, self.language = choices, language
        self.type = choices.pick([DOUBLE, LONG])
        self.scalars = []

    def at(self, name, *subscripts):
        if self.language.is_fortran:
            return f"{name}({', '.join(subscripts)})"
        return f"{name}[{' + n * '.join(subscripts)}]"

    def term(self):
        table = self.at(self.choices.pick("ab"), "j", "i")
        other = self.choices.pick([*reversed(self.scalars), "1", "j", self.at("r", "j")])
        return f"{table} {self.choices.pick('-+')} {other}"

    def down(self, statement):
        language = self.language
        order = [language.directive("loop seq")] * self.choices.chance(0.1)
        return [*order, *language.loop("i", "0", "m", [statement])]

    def step(self, form):
        choices, assign = self.choices, self.language.assign
        if form == "update":
            return self.down(assign(self.at(choices.pick("ba"), "j", "i"), self.term()))
        if form == "store":
            return [assign(self.at("r", "j"), choices.pick(self.scalars))]
        name = f"s{len(self.scalars)}"
        if form == "sum":
            lines = [assign(name, "0"), *self.down(assign(name, f"{name} + ({self.term()})"))]
        elif form == "load":
            lines = [assign(name, choices.pick([self.at("r", "j"), self.at("b", "j", "0")]))]
        else:
            last = self.scalars[-1]
            lines = self.language.branch(
                f"{last} > 17000", [assign(name, f"{last} - j")], [assign(name, "3")]
            )
        self.scalars.append(name)
        return lines

    def region(self):
        choices, language = self.choices, self.language
        body = self.step("sum")
        for _ in choices.many(0, 3):
            body += self.step(choices.pick(["store", "sum", "update", "load", "branch"]))
        body += self.step("update") + (self.step("store") if choices.chance(0.6) else [])
        loop = [
            language.directive("loop", choices.pick(["", "gang", "gang vector"])),
            *language.loop("j", choices.pick(["0", "1"]), "n", body),
        ]
        sections = "a, b, r" if language.is_fortran else "a[0:n * m], b[0:n * m], r[0:n]"
        return language.construct(
            choices.pick(["parallel", "kernels"]), [f"copy({sections})"], loop
        )


def generate(choices, language):
    columns = Columns(choices, language)
    region, type = columns.region(), columns.type
    n, m = choices.pick([33, 1, 5, 70, 130]), choices.pick([257, 300, 3, 1100])
    sizes = {"a": n * m, "b": n * m, "r": n}
    parameters = {name: language.by_value(INT, name) for name in "nm"}
    start = [language.declare(type, name) for name in columns.scalars]
    if language.is_fortran:
        shapes = {"a": "0:n - 1, 0:m - 1", "b": "0:n - 1, 0:m - 1", "r": "0:n - 1"}
        parameters |= {name: f"{type.fortran} :: {name}({shapes[name]})" for name in sizes}
        start.append("integer :: i, j")
        entry = [f"{type.fortran} :: {name}({size})" for name, size in sizes.items()]
        entry += [language.call(f"fill_{type.key}", name, sizes[name], ord(name)) for name in sizes]
    else:
        parameters |= {name: f"{type.c} *{name}" for name in sizes}
        entry = [
            f"{type.c} *{name} = make_{type.key}({sizes[name]}, {ord(name)});" for name in sizes
        ]
    entry.append(language.call("@columns", f"opaque({n})", f"opaque({m})", *sizes))
    entry += [language.call(f"show_{type.key}", name, size) for name, size in sizes.items()]
    return Source(entry, procedures=language.procedure("@columns", parameters, start + region))
