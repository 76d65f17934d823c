"""Random loop nests, which can be written in C, in Fortran and in Python."""

import random
import re
from dataclasses import dataclass, field

ARRAYS = "abc"
COUNTERS = "ijk"
FOLDS = {"sum": "+", "most": "max", "bits": "^"}
SCALARS = [*FOLDS, "last", "flag"]
TEMPORARY = 4  # The size of the array t.


@dataclass
class Loop:
    counter: str
    first: str
    last: str
    step: int
    clauses: str | None
    body: list = field(default_factory=list)
    line: int = 0  # Set as the program is written.


@dataclass
class If:
    condition: str
    body: list


def loops_in(body):
    for node in body:
        if isinstance(node, Loop):
            yield node
        if not isinstance(node, str):
            yield from loops_in(node.body)


class Nest:
    """Its statements are Python, with `iand`, `ieor` and `mod`. Its values are integers, so any
    order gives one result. With `declared`, the iterations are independent and directives say so.
    """

    def __init__(self, number):
        self.number = number
        self.rng = rng = random.Random(number)
        self.large = rng.random() < 0.03
        self.declared = rng.random() < 0.2
        self.affine = rng.random() < 0.5  # No subscript or guard reads data, or takes a remainder.
        self.indirect = self.sets_last = False
        self.rows = 0
        self.depth = 2 if self.large else rng.choice([1, 2, 2, 3])
        self.body = [self.loop([], ["gang", "worker", "vector"])]
        while not self.declared and rng.random() < 0.2:
            self.body += [self.statement([]) if rng.random() < 0.4 else self.loop([], [])]
        self.construct = "parallel" if self.declared or rng.random() < 0.15 else "kernels"
        self.clauses = f"copy({', '.join(SCALARS)})"
        sizes = {"num_gangs": [1, 3, 7], "num_workers": [1, 2, 5], "vector_length": [8, 32, 96]}
        for name, choices in sizes.items():
            if rng.random() < 0.1 and (self.declared or name != "num_gangs"):
                self.clauses += f" {name}({rng.choice(choices)})"
        self.keeps_temporary = rng.random() < 0.5
        self.has_descriptors = rng.random() < 0.5
        self.runs = self.choose_runs()

    def choose_runs(self):
        """Each is n, m, ld and whether a and b are apart. The first is like a real run."""
        if self.large:
            return [(400, 371, 403, 1)]
        rng = self.rng
        n, m = rng.sample(range(8, 12) if self.depth == 3 else range(12, 24), 2)
        runs = [(n, m, max(n, m) + 2, 1), (0, 5, 9, 1)]
        for _ in range(2):
            n, m = (rng.randint(1, {1: 300, 2: 40, 3: 9}[self.depth]) for _ in range(2))
            free = not self.declared  # Rows, and in C arrays, may then overlap.
            ld = min(max(n, m, 3), 40) + rng.choice([1, 2] + [-2] * free)
            runs.append((n, m, ld, int(not free or rng.random() < 0.7)))
        return runs

    def own_place(self, counters):
        """A subscript that no other iteration has."""
        strides = ["1", "ld", "ld*ld"][: len(counters)]
        terms = [f"{c}*{s}" for c, s in zip(reversed(counters), strides, strict=True)]
        return " + ".join(terms) or "0"

    def subscript(self, counters):
        rng = self.rng
        if counters and (self.large or rng.random() < 0.7):
            order = rng.sample(counters, len(counters)) if rng.random() < 0.2 else counters
            if rng.random() < 0.15:
                order = [c for c in order if rng.random() < 0.6]
            offsets = ["", "", "", "", " + 1", " - 1", " + ld", " - ld"]
            return self.own_place(order) + rng.choice(offsets)
        factors = [-2, -1, 1, 1, 2, 3] + ["n", "ld"] * (self.depth > 1)
        terms = [f"({rng.choice(factors)})*{c}" for c in counters if rng.random() < 0.8]
        if not self.affine and rng.random() < 0.3:
            term = terms.pop() if terms else "0"
            forms = ["iand(c[{}], 7)", "mod({}, n + 1)", "min({}, m)", "max({}, 1)", "iand({}, 7)"]
            form = rng.choice(forms)
            self.indirect |= "c[" in form
            terms.append(form.format(term))
        return " + ".join([*terms, f"({rng.choice([0, 0, 1, -1, 5, 'n', 'm'])})"])

    def value(self, counters):
        sources = "bc" if self.declared or self.rng.random() < 0.5 else ARRAYS
        terms = [
            f"{self.rng.choice(sources)}[{self.subscript(counters)}]"
            for _ in range(self.rng.randint(1, 2))
        ]
        return f"iand({' + '.join(terms + counters[-1:])}, 255)"

    def guard(self, counters):
        rng = self.rng
        if not self.affine and rng.random() < 0.7:
            return f"{self.value(counters)} > {rng.choice([30, 128, 250])}"
        left = rng.choice(counters or ["n"])
        right = rng.choice([c for c in counters if c != left] + ["1", "2", "n - 1", "m - 1"])
        return f"{left} {rng.choice(['<', '>', '>=', '==', '!='])} {right}"

    def store(self, counters, value):
        if self.declared:  # Each depth has a part of the array to itself.
            place = self.own_place(counters)
            if len(counters) < self.depth:
                place = f"-1 - ({place}) - {(len(counters) - 1) * 64}"
            return f"a[{place}] = iand(a[{place}] + {value}, 1023)"
        target = f"{self.rng.choice('aaab')}[{self.subscript(counters)}]"
        if self.rng.random() < 0.2:
            return f"{target} = {target} + iand({value}, 15)"
        return f"{target} = iand({value}, 1023)"

    def fold(self, value):
        return self.rng.choice([
            f"sum = sum + {value}", f"sum = sum - {value}", f"bits = ieor(bits, {value})",
            f"most = max(most, {value})", If(f"{value} > most", [f"most = {value}"]),
        ])  # fmt: skip

    def statement(self, counters):
        rng, value = self.rng, self.value(counters)
        kind = rng.choice(["store"] * 6 + ["fold", "fold", "if", "flag", "last", "carry"])
        if kind == "fold":
            return self.fold(value)
        if kind == "if":
            return If(self.guard(counters), [self.statement(counters)])
        if kind == "flag":
            return If(self.guard(counters), ["flag = 1"])
        if kind == "last" and not self.declared and not self.sets_last:
            self.sets_last = True  # A second would make dead code, whose reads never happen.
            return f"last = {value}"
        return self.store(counters, f"{value} + last" if kind == "carry" else value)

    def use_temporary(self, counters):
        """Sets some of t, and reads some of it: usually only what was set."""
        rng = self.rng
        last = rng.choice([TEMPORARY - 1] * 3 + [1])
        body = [Loop("q", "0", str(last), 1, None, [f"t[q] = {self.value(counters)} + q"])]
        if rng.random() < 0.3:
            body.append(If(self.guard(counters), [f"t[{rng.randrange(TEMPORARY)}] = 7"]))
        index = rng.choice(["0", "1", "3", f"iand({counters[-1]}, 3)"])
        return [*body, self.store(counters, f"t[{index}] + t[1]")]

    def loop(self, outer, levels):
        rng = self.rng
        counters = [*outer, COUNTERS[len(outer)]]
        first, last = rng.choice(["0", "1", "2"]), rng.choice(["n", "m", "n - 1", "m - 2"])
        if not self.large and rng.random() < 0.3:
            shapes = [(first, "3"), *((f"{c} + 1", last) for c in outer)]
            first, last = rng.choice(shapes + [("0", f"{c} - {rng.randint(0, 1)}") for c in outer])
        step = 1 if self.large else rng.choice([1, 1, 1, 1, 1, 2, 3, -1, -2])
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
            words += [f"reduction({fold}:{name})" for name, fold in FOLDS.items()]
        marked = rng.random() < (0.3 if outer or not self.declared else 1)
        loop = Loop(counters[-1], first, last, step, " ".join(words) if marked else None)
        loop.body = self.iteration(counters, levels[taken:])
        return loop

    def iteration(self, counters, levels):
        rng = self.rng
        if len(counters) == self.depth:
            if not self.declared and rng.random() < 0.08:
                return self.use_temporary(counters)
            return [self.statement(counters) for _ in range(rng.choice([1, 1, 1, 2, 3]))]
        inner = self.loop(counters, levels)
        body = [If(self.guard(counters), [inner]) if rng.random() < 0.1 else inner]
        if rng.random() < 0.2:  # A sum for each row, as in a product of matrices.
            self.rows += 1
            row = f"row{self.rows}"
            inner.body.append(f"{row} = {row} + {self.value([*counters, inner.counter])}")
            body = [f"{row} = {counters[-1]}", *body, self.store(counters, row)]
        elif not self.declared and rng.random() < 0.1:
            body.append(self.loop(counters, levels))
        for place in (0, len(body)):
            if rng.random() < 0.12:
                body.insert(place, self.statement(counters))
        return body

    def names(self):
        return [*COUNTERS, "q", *SCALARS, *(f"row{n + 1}" for n in range(self.rows))]


def in_fortran(text):
    text = re.sub(r"reduction\(\^", "reduction(ieor", text)
    return text.replace("[", "(").replace("]", ")").replace("!=", "/=")
