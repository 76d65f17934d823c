#!/usr/bin/python3
"""Writes a self-checking program of random loop nests, in C or Fortran.

Each nest appears twice, with its directives and without. The program runs both on the same data,
at several sizes, and lists the nests whose results differ. The values are integers, so any
difference is a fault.
"""

import argparse
import random
from dataclasses import dataclass, field

ARRAYS = "abc"
COUNTERS = "ijk"
FOLDS = {"sum": "+", "most": "max", "bits": "^"}
SCALARS = [*FOLDS, "last", "flag"]
CENTRE = 1 << 13  # No subscript of a small nest goes this far either way.
WIDE = 1 << 18  # Nor of a large one this far up.


@dataclass
class Loop:
    counter: str
    first: str
    last: str
    step: int
    clauses: str | None
    body: list = field(default_factory=list)


@dataclass
class If:
    condition: str
    body: list


class Syntax:
    """What differs between the two languages."""

    def __init__(self, fortran):
        self.fortran = fortran

    def pick(self, c, fortran):
        return fortran if self.fortran else c

    def element(self, array, subscript):
        return self.pick(f"{array}[{subscript}]", f"{array}({subscript})")

    def mask(self, value, bits):
        return self.pick(f"(({value}) & {bits})", f"iand({value}, {bits})")

    def fold(self, name, value, rng):
        if name == "sum":
            return f"sum = sum {rng.choice('+-')} {value}"
        if name == "bits":
            return self.pick(f"bits ^= {value}", f"bits = ieor(bits, {value})")
        plain = self.pick(f"most = most > {value} ? most : {value}", f"most = max(most, {value})")
        return rng.choice([plain, f"if ({value} > most) most = {value}"])

    def directive(self, text):
        return self.pick("#pragma acc ", "!$acc ") + text

    def lines(self, body, marked):
        for node in body:
            if isinstance(node, str):
                yield node + self.pick(";", "")
                continue
            if isinstance(node, If):
                yield self.pick(f"if ({node.condition}) {{", f"if ({node.condition}) then")
            else:
                if marked and node.clauses is not None:
                    yield self.directive("loop " + node.clauses)
                name, step = node.counter, node.step
                test = "<=" if step > 0 else ">="
                yield self.pick(
                    f"for ({name} = {node.first}; {name} {test} {node.last}; {name} += {step}) {{",
                    f"do {name} = {node.first}, {node.last}, {step}",
                )
            yield from ("  " + line for line in self.lines(node.body, marked))
            yield self.pick("}", "end if" if isinstance(node, If) else "end do")


class Nest:
    """With `declared`, the iterations are independent and the directives say so."""

    def __init__(self, rng, syntax):
        self.rng, self.syntax = rng, syntax
        self.large = rng.random() < 0.1
        self.declared = rng.random() < 0.3
        self.rows = 0
        self.depth = 2 if self.large else rng.choice([1, 2, 2, 3])
        self.body = [self.loop([], ["gang", "worker", "vector"])]
        while not self.declared and rng.random() < 0.3:
            self.body += [self.statement([]) if rng.random() < 0.4 else self.loop([], [])]
        self.construct = "parallel" if self.declared or rng.random() < 0.2 else "kernels"
        self.clauses = f"copy({', '.join(SCALARS)})"
        sizes = {"num_gangs": [1, 3, 7], "num_workers": [1, 2, 5], "vector_length": [8, 32, 96]}
        for name, choices in sizes.items():
            if rng.random() < 0.2 and (self.declared or name != "num_gangs"):
                self.clauses += f" {name}({rng.choice(choices)})"

    def own_place(self, counters):
        """A subscript that no other iteration has."""
        strides = ["1", "ld", "ld*ld"][: len(counters)]
        return " + ".join(f"{c}*{s}" for c, s in zip(reversed(counters), strides, strict=True))

    def subscript(self, counters):
        rng = self.rng
        if counters and (self.large or rng.random() < 0.6):
            order = rng.sample(counters, len(counters)) if rng.random() < 0.2 else counters
            offsets = ["", "", "", " + 1", " - 1", " + ld", " - ld"]
            return self.own_place(order) + rng.choice(offsets)
        terms = [f"({rng.choice([-2, -1, 1, 1, 2, 3, 'n', 'ld'])})*{c}" for c in counters]
        terms = [term for term in terms if rng.random() < 0.8]
        if rng.random() < 0.1:
            index = self.syntax.element("c", terms.pop() if terms else "0")
            terms.append(self.syntax.mask(index, 7))
        return " + ".join([*terms, f"({rng.choice([0, 0, 1, -1, 5, 'n', 'm'])})"])

    def value(self, counters):
        sources = "bc" if self.declared or self.rng.random() < 0.5 else ARRAYS
        terms = [
            self.syntax.element(self.rng.choice(sources), self.subscript(counters))
            for _ in range(self.rng.randint(1, 2))
        ]
        return self.syntax.mask(" + ".join(terms + counters[-1:]), 255)

    def store(self, counters, value):
        if self.declared:  # Each depth has a part of the array to itself.
            array, place = "a", self.own_place(counters)
            if len(counters) < self.depth:
                place = f"-1 - ({place}) - {(len(counters) - 1) * 64}"
            value = f"{self.syntax.element(array, place)} + {value}"
        else:
            array, place = self.rng.choice("aaab"), self.subscript(counters)
        return f"{self.syntax.element(array, place)} = {self.syntax.mask(value, 1023)}"

    def statement(self, counters):
        rng, value = self.rng, self.value(counters)
        kind = rng.choice(["store"] * 5 + ["fold", "fold", "if", "flag", "last", "carry"])
        if kind == "fold":
            return self.syntax.fold(rng.choice(list(FOLDS)), value, rng)
        if kind == "if":
            return If(f"{value} > {rng.choice([30, 128, 250])}", [self.statement(counters)])
        if kind == "flag":
            return If(f"{value} > 250", ["flag = 1"])
        if kind == "last" and not self.declared:
            return f"last = {value}"
        return self.store(counters, f"{value} + last" if kind == "carry" else value)

    def loop(self, outer, levels):
        rng = self.rng
        counters = [*outer, COUNTERS[len(outer)]]
        first, last = rng.choice(["0", "1", "2"]), rng.choice(["n", "m", "n - 1", "m - 2"])
        if not self.large and rng.random() < 0.3:
            shapes = [(first, "3"), *((c, last) for c in outer), *(("0", c) for c in outer)]
            first, last = rng.choice(shapes)
        step = 1 if self.large else rng.choice([1, 1, 1, 1, 2, 3, -1, -2])
        if step < 0:
            first, last = last, first
        taken = rng.randint(0, len(levels)) if rng.random() < 0.5 else 0
        words = [level for level in levels[:taken] if rng.random() < 0.7]
        if self.declared and not outer:
            words = ["gang", *(word for word in words if word != "gang")]
            taken = max(taken, 1)
        if not self.declared:
            words.append("auto")
        elif rng.random() < 0.5:
            words += [f"reduction({fold.replace('^', self.syntax.pick('^', 'ieor'))}:{name})"
                      for name, fold in FOLDS.items()]  # fmt: skip
        marked = (self.declared and not outer) or rng.random() < 0.5
        loop = Loop(counters[-1], first, last, step, " ".join(words) if marked else None)
        loop.body = self.iteration(counters, levels[taken:])
        return loop

    def iteration(self, counters, levels):
        rng = self.rng
        if len(counters) == self.depth:
            return [self.statement(counters) for _ in range(rng.choice([1, 1, 2, 3]))]
        inner = self.loop(counters, levels)
        body = [If(f"{self.value(counters)} > 60", [inner]) if rng.random() < 0.1 else inner]
        if rng.random() < 0.25:  # A sum for each row, as in a product of matrices.
            self.rows += 1
            row = f"row{self.rows}"
            inner.body.append(f"{row} = {row} + {self.value([*counters, inner.counter])}")
            body = [f"{row} = {counters[-1]}", *body, self.store(counters, row)]
        for place in (0, len(body)):
            if rng.random() < 0.15:
                body.insert(place, self.statement(counters))
        return body

    def routine(self, name, marked):
        syntax = self.syntax
        body = list(syntax.lines(self.body, marked))
        if marked:
            body[:0] = [syntax.directive(f"{self.construct} {self.clauses}"), syntax.pick("{", "")]
            body.append(syntax.pick("}", syntax.directive(f"end {self.construct}")))
        names = ", ".join([*COUNTERS, *SCALARS, *(f"row{n + 1}" for n in range(self.rows))])
        before = [f"{s} = {syntax.element('s', n)}" for n, s in enumerate(SCALARS)]
        after = [f"{syntax.element('s', n)} = {s}" for n, s in enumerate(SCALARS)]
        head = syntax.pick(
            f"static void {name}(int n, int m, int ld, int *a, int *b, int *c, int *s) {{\n"
            f"int {names};",
            f"subroutine {name}(n, m, ld, a, b, c, s)\ninteger :: n, m, ld, s(0:*), {names}\n"
            f"integer, dimension(-{CENTRE}:*) :: a, b, c",
        )
        lines = [head, *syntax.lines(before, False), *body, *syntax.lines(after, False)]
        return "\n".join([*lines, syntax.pick("}", "end subroutine")])


C_DRIVER = """#include <stdio.h>
#include <string.h>
typedef void Nest(int, int, int, int *, int *, int *, int *);
static int got[3 * {part}], want[3 * {part}], failures;
static void check(int number, Nest *marked, Nest *plain, int n, int m, int ld, int apart) {{
  int part = ld > 100 ? {part} : {small}, s[2][5] = {{{{3, 9, 5, 7, 0}}, {{3, 9, 5, 7, 0}}}};
  int b = {centre} + (apart ? part : number % 3), c = {centre} + 2 * part;
  for (int i = 0; i < 3 * part; i++) got[i] = want[i] = (i * 37 + i / 11) & 255;
  plain(n, m, ld, want + {centre}, want + b, want + c, s[0]);
#pragma acc data copy(got[0:3 * part])
  marked(n, m, ld, got + {centre}, got + b, got + c, s[1]);
  if (memcmp(got, want, 3 * part * sizeof *got) || memcmp(s[0], s[1], sizeof s[0]))
    failures++, printf("nest %d differs at n=%d m=%d ld=%d apart=%d\\n", number, n, m, ld, apart);
}}
{routines}
int main(void) {{
{calls}
  return failures != 0;
}}
"""

FORTRAN_DRIVER = """module nests
implicit none
integer :: got(0:3 * {part}), want(0:3 * {part}), failures = 0
contains
subroutine check(number, marked, plain, n, m, ld, apart)
  integer :: number, n, m, ld, apart, part, i, s(5, 2)
  external marked, plain
  part = merge({part}, {small}, ld > 100)
  s = reshape([3, 9, 5, 7, 0, 3, 9, 5, 7, 0], [5, 2])
  do i = 0, 3 * part
    got(i) = iand(i * 37 + i / 11, 255)
    want(i) = got(i)
  end do
  call plain(n, m, ld, want(0), want(part), want(2 * part), s(1, 1))
  !$acc data copy(got(0:3 * part))
  call marked(n, m, ld, got(0), got(part), got(2 * part), s(1, 2))
  !$acc end data
  if (any(got(:3 * part) /= want(:3 * part)) .or. any(s(:, 1) /= s(:, 2))) then
    failures = failures + 1
    print *, 'nest', number, 'differs at', n, m, ld
  end if
end subroutine
{routines}
end module
use nests
{calls}
if (failures /= 0) error stop
end
"""


def program(seed, count, fortran):
    syntax, routines, calls = Syntax(fortran), [], []
    for number in range(seed, seed + count):
        rng = random.Random(number)
        nest = Nest(rng, syntax)
        routines += [nest.routine(f"marked{number}", True), nest.routine(f"plain{number}", False)]
        runs = [(400, 371, 403, 1)] if nest.large else [(0, 5, 9, 1)]
        for _ in range(0 if nest.large else 3):
            n, m = (rng.randint(1, 17 if nest.depth == 3 else 60) for _ in range(2))
            free = not nest.declared  # Rows, and in C arrays, may then overlap.
            ld = max(n, m, 3) + rng.choice([1, 2] + [-2] * free)
            runs.append((n, m, ld, int(not free or rng.random() < 0.7)))
        for run in runs:
            call = f"check({number}, marked{number}, plain{number}, {', '.join(map(str, run))})"
            calls.append(syntax.pick(f"  {call};", f"call {call}"))
    return syntax.pick(C_DRIVER, FORTRAN_DRIVER).format(
        centre=CENTRE, small=2 * CENTRE, part=CENTRE + WIDE,
        routines="\n".join(routines), calls="\n".join(calls),
    )  # fmt: skip


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=["c", "fortran"])
    parser.add_argument("--seed", type=int, default=0, help="the number of the first nest")
    parser.add_argument("--count", type=int, default=40)
    options = parser.parse_args()
    print(program(options.seed, options.count, options.language == "fortran"))
