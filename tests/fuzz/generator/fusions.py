"""Chains of nests that hand values on through arrays, at shifted subscripts.

Some arrays are scratch, and some only seem to be: they are present already, or are read where the
chain has not written them. A nest may also overwrite what an earlier one has read.
"""

from dataclasses import dataclass

from .languages import DOUBLE, LONG, Source, plus

COUNTERS = "ijk"


@dataclass
class Array:
    name: str
    kind: str  # "copied", "created", "kept" (created where it is present) or "local".
    margins: list | None  # Of the part that may be read, from both ends of each dimension.

    @property
    def is_set(self):
        return self.kind in ("copied", "kept")


class Chain:
    def __init__(self, choices, language):
        self.choices, self.language = choices, language
        self.rank = choices.pick([2, 1, 3])
        self.type = choices.weighted({DOUBLE: 5, LONG: 1})
        self.sizes = [f"n{each}" for each in COUNTERS[: self.rank]]
        self.whole = [(0, 0)] * self.rank
        self.margins = self.whole
        self.arrays = [Array(name, "copied", self.whole) for name in "abc"]
        for name in "st":
            array = Array(name, choices.pick(["created", "local", "kept"]), None)
            array.margins = self.whole if array.is_set else None
            self.arrays.append(array)
        self.count = " * ".join(self.sizes)
        self.descriptors = choices.chance(0.4)

    def element(self, array, shifts):
        subscripts = [
            plus(counter, shift) for counter, shift in zip(COUNTERS, shifts, strict=False)
        ]
        if self.language.is_fortran:
            return f"{array.name}({', '.join(subscripts)})"
        offset = subscripts[-1]
        for size, subscript in reversed(list(zip(self.sizes, subscripts[:-1], strict=False))):
            offset = f"({offset}) * {size} + {subscript}"
        return f"{array.name}[{offset}]"

    def fits(self, array):
        return array.margins and all(
            low + high >= least + most
            for (low, high), (least, most) in zip(self.margins, array.margins, strict=True)
        )

    def read(self, array):
        shifts = []
        for (low, high), (least, most) in zip(self.margins, array.margins, strict=True):
            allowed = sorted(range(least - low, high - most + 1), key=abs)
            shifts.append(
                self.choices.pick(allowed[:3]) if self.choices.chance(0.5) else allowed[0]
            )
        return self.element(array, shifts)

    def value(self, targets, recent):
        choices = self.choices
        others = [each for each in self.arrays if each not in targets and self.fits(each)]
        weights = {place: 6 if each in recent else 1 for place, each in enumerate(others)}
        terms = [
            choices.pick(["", "2 * "]) + self.read(others[choices.weighted(weights)])
            for _ in choices.many(1, 3)
        ]
        return choices.pick([" + ", " - "]).join(terms)

    def statements(self, targets, recent):
        choices, language, lines = self.choices, self.language, []
        own = [0] * self.rank
        for place, target in enumerate(targets):
            element, value = self.element(target, own), self.value(targets, recent)
            if place and choices.chance(0.5) and targets[0].kind != "copied":
                value += " + " + self.element(targets[0], own)
            form = choices.weighted({"plain": 6, "choice": 1, "update": target.is_set})
            form = "guarded" if target.is_set and choices.chance(0.1) else form
            if form in ("plain", "update"):
                lines.append(language.assign(element, f"{element} + " * (form == "update") + value))
                continue
            condition = f"{self.value(targets, recent)} > 60"
            other = [language.assign(element, self.value(targets, recent))] * (form == "choice")
            lines += language.branch(condition, [language.assign(element, value)], other)
        return lines

    def nest(self, is_last, recent):
        choices = self.choices
        if choices.chance(0.6):
            self.margins = [
                (max(low + choices.pick([1, 0, 1, -1]), 0), high + choices.pick([1, 0]))
                for low, high in self.margins
            ]
        # The first array is never written, so there is always something to read.
        pool = self.arrays[1:3] if is_last or choices.chance(0.3) else self.arrays[3:]
        targets = choices.shuffled(pool)[: 1 + choices.chance(0.3)]
        lines = self.statements(targets, recent)
        for target in targets:
            target.margins = self.whole if target.is_set else self.margins
        for counter, size, (low, high) in zip(COUNTERS, self.sizes, self.margins, strict=False):
            lines = self.language.loop(counter, str(low), plus(size, -high), lines)
        return lines, targets

    def clause(self, name, *kinds):
        section = "" if self.language.is_fortran else f"[0:{self.count}]"
        names = [each.name + section for each in self.arrays if each.kind in kinds]
        return f"{name}({', '.join(names)})" if names else ""

    def region(self):
        choices, language, nests, recent = self.choices, self.language, [], []
        for _ in choices.many(1, 3):
            lines, recent = self.nest(False, recent)
            nests.append(lines)
        with choices.part():
            nests.append(self.nest(True, recent)[0])
        form = choices.pick(["one", "parallel", "kernels", "one"])
        if form == "one":
            body = [line for lines in nests for line in lines]
            if choices.chance(0.2):
                body = language.loop("step", "0", "2", body)
            body = language.construct("kernels", [self.clause("create", "created", "kept")], body)
            return language.construct(
                "data",
                [self.clause("copy", "copied", "kept"), self.clause("create", "local")],
                body,
            )
        collapse = f"collapse({self.rank})" * (self.rank > 1 and choices.chance(0.5))
        heads = [
            language.directive(form, "loop", collapse, self.clause("present", "copied")),
            language.directive(form, "loop", collapse),
        ]
        body = [line for lines in nests for line in [choices.pick(heads), *lines]]
        clauses = [self.clause("copy", "copied", "kept"), self.clause("create", "local", "created")]
        return language.construct("data", clauses, body)

    def procedure(self):
        language, type = self.language, self.language.type(self.type)
        passed = [each.name for each in self.arrays if each.kind != "local"]
        local = [each.name for each in self.arrays if each.kind == "local"]
        parameters = {size: f"int {size}" for size in self.sizes}
        if not language.is_fortran:
            parameters |= {name: f"{type} *{name}" for name in passed}
            start = [f"{type} *{name} = ({type} *)malloc(8 * {self.count});" for name in local]
            body = [*start, *self.region(), *(f"free({name});" for name in local)]
            return language.procedure("@chain", parameters, body)
        bounds = ", ".join(f"0:{size} - 1" for size in self.sizes)
        shape = ", ".join(["0:"] * self.rank) if self.descriptors else bounds
        parameters = {size: f"integer :: {size}" for size in self.sizes}
        parameters |= {name: f"{type} :: {name}({shape})" for name in passed}
        start = ["integer :: i, j, k, step"]
        start += [f"{type}, allocatable :: {name}({', '.join(':' * self.rank)})" for name in local]
        start += [f"allocate({name}({bounds}))" for name in local]
        return language.procedure("@chain", parameters, [*start, *self.region()])

    def entry(self):
        language, key = self.language, self.type.key
        extents = [self.choices.pick([13, 9, 21, 2, 37]) for _ in self.sizes]
        count = 1
        for extent in extents:
            count *= extent
        passed = [each for each in self.arrays if each.kind != "local"]
        if language.is_fortran:
            shape = ", ".join(map(str, extents))
            lines = [f"{self.type.fortran} :: {each.name}({shape})" for each in passed]
            lines += [
                language.call(f"fill_{key}", each.name, count, salt)
                for salt, each in enumerate(passed)
            ]
        else:
            lines = [
                f"{self.type.c} *{each.name} = make_{key}({count}, {salt});"
                for salt, each in enumerate(passed)
            ]
        sizes = [f"opaque({extent})" for extent in extents]
        lines.append(language.call("@chain", *sizes, *(each.name for each in passed)))
        return lines + [
            language.call(f"show_{key}", each.name, count) for each in passed if each.is_set
        ]


def generate(choices, language):
    chain = Chain(choices, language)
    declarations = [] if language.is_fortran else ["#include <stdlib.h>"]
    return Source(declarations=declarations, procedures=chain.procedure(), entry=chain.entry())
