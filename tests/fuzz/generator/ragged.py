"""Reductions over rows whose bounds are data, as in a sparse matrix: rows that are empty or
reversed, operands reached through an index, and groups of each width.
"""

from .languages import DOUBLE, INT, LONG, Source

ENTRIES, WIDTH = 400, 37


def generate(choices, language):
    type, counter = choices.pick([DOUBLE, LONG]), choices.pick([INT, INT, LONG])
    n, longest = choices.pick([70, 1, 3, 131]), choices.pick([40, 3, 9, 140])
    assign = language.assign

    def at(name, subscript):
        return f"{name}({subscript})" if language.is_fortran else f"{name}[{subscript}]"

    def remainder(left, right):
        return f"mod({left}, {right})" if language.is_fortran else f"({left}) % {right}"

    def row(name):
        gathered = at("x", at("place", "k"))
        term = choices.pick([f"{at('a', 'k')} - {gathered}", gathered, f"{at('a', 'k')} + r"])
        first, step = at("first", "r"), choices.pick([1, 1, -1, 2])
        update = [assign(name, f"{name} + ({term})")]
        lines = [
            language.directive("loop", choices.pick(["", "vector"]), f"reduction(+:{name})"),
            *language.loop("k", first, at("last", "r"), update, step, counter),
        ]
        if choices.chance(0.3):
            lines = language.branch(f"{remainder('r', choices.pick([5, 2, 33]))} > 0", lines)
        return [assign(name, choices.pick(["0", at("y", "r")])), *lines]

    sums = ["s", "t"][: choices.pick([1, 1, 2])]
    body = [line for name in sums for line in row(name)] + [assign(at("y", "r"), " - ".join(sums))]
    sizes = {"a": ENTRIES, "x": WIDTH, "y": n}
    tables = {"first": n, "last": n, "place": ENTRIES}
    sections = {
        name: name if language.is_fortran else f"{name}[0:{size}]"
        for name, size in (sizes | tables).items()
    }
    width = choices.pick(["", "", "vector_length(2)", "vector_length(16)", "vector_length(32)"])
    loop = [language.directive("loop gang worker"), *language.loop("r", "0", "n", body)]
    region = language.construct("parallel", [f"copy({', '.join(sections.values())})", width], loop)

    length = remainder(f"r * {choices.pick([7, 1, 31])} + 5", longest + 1)
    bounds = [
        assign(at("first", "r"), f"2 + {remainder('r * 13', ENTRIES - longest - 2)}"),
        assign(at("last", "r"), f"{at('first', 'r')} + {length} - 2"),
    ]
    places = [assign(at("place", "r"), remainder("r * 11", WIDTH))]
    setup = language.loop("r", "0", "n", bounds) + language.loop("r", "0", str(ENTRIES), places)

    parameters = {"n": language.by_value(INT, "n")}
    start = [language.declare(type, name) for name in sums]
    if language.is_fortran:
        parameters |= {name: f"{type.fortran} :: {name}(0:{sizes[name] - 1})" for name in sizes}
        start += [f"{counter.fortran} :: {name}(0:{size - 1})" for name, size in tables.items()]
        start += ["integer :: r", language.declare(counter, "k")]
        entry = [f"{type.fortran} :: {name}({size})" for name, size in sizes.items()]
        entry += [language.call(f"fill_{type.key}", name, sizes[name], ord(name)) for name in sizes]
    else:
        parameters |= {name: f"{type.c} *{name}" for name in sizes}
        start += [f"{counter.c} {name}[{size}];" for name, size in tables.items()]
        entry = [
            f"{type.c} *{name} = make_{type.key}({sizes[name]}, {ord(name)});" for name in sizes
        ]
    entry.append(language.call("@ragged", f"opaque({n})", *sizes))
    entry.append(language.call(f"show_{type.key}", "y", n))
    return Source(
        entry, procedures=language.procedure("@ragged", parameters, start + setup + region)
    )
