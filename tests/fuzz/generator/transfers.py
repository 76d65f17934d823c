"""CUDA Fortran host code: assignments between sections of host and device arrays, intrinsics of
device arrays, and `!$cuf kernel` loops. Without its directives it is the serial form.
"""

from . import folds
from .languages import LONG, WIDE, Source
from .scopes import Variable


class Transfers:
    def __init__(self, choices, language):
        self.choices, self.language, self.source = choices, language, Source()
        self.type = choices.pick(WIDE)
        self.sizes = [choices.pick([5, 2, 9, 34]) for _ in choices.many(1, 3)]
        self.lows = {name: [choices.pick([1, 0, -4]) for _ in self.sizes] for name in "hde"}
        self.locals, self.lines, self.has_launched = ["integer :: i0, i1, i2"], [], False

    def counts(self):
        """The shape of a section. None stands for a single subscript."""
        return [
            self.choices.weighted({size: 3, size // 2: 3, (size + 2) // 3: 2, None: 1.5, 0: 0.2})
            for size in self.sizes
        ]

    def section(self, name, counts):
        subscripts = []
        for size, low, count in zip(self.sizes, self.lows[name], counts, strict=True):
            step = self.choices.pick([n for n in (1, 1, 2, 3) if ((count or 1) - 1) * n < size])
            reach = ((1 if count is None else count) - 1) * step
            first = low + self.choices.below(size - max(reach, 0))
            if count is None:
                subscripts.append(str(first))
            elif self.choices.chance(0.2):
                subscripts.append(f"{first + reach}:{first}:{-step}")
            else:
                subscripts.append(f"{first}:opaque({first + reach})" + f":{step}" * (step > 1))
        return (
            name
            if counts == self.sizes and self.choices.chance(0.5)
            else f"{name}({', '.join(subscripts)})"
        )

    def copy(self):
        counts, (target, source) = self.counts(), self.choices.pick(["dh", "hd", "de", "dd", "eh"])
        return [f"{self.section(target, counts)} = {self.section(source, counts)}"]

    def fill(self):
        return [f"{self.section(self.choices.pick('de'), self.counts())} = opaque(42)"]

    def expression(self):
        counts = self.counts()
        target, one, other = (self.section(name, counts) for name in "hde")
        return [f"{target} = abs({one} - {other})"]

    def intrinsic(self):
        counts = [count or 1 for count in self.counts()]
        call = self.choices.pick(["sum({})", "maxval({})", "minval({})", "sum(maxloc({}))"])
        return [self.language.note(LONG, call.format(self.section("d", counts)))]

    def loops(self):
        choices, language, self.has_launched = self.choices, self.language, True
        d, e = (
            f"{name}({', '.join(f'i{n} + ({low})' for n, low in enumerate(self.lows[name]))})"
            for name in "de"
        )
        body, starts, ends = [f"{d} = iand(int({d} + 3 * {e}) + i0, 127)"], [], []
        for _ in choices.many(0, 2):
            fold, type = folds.choose(choices, language, True)
            total = Variable(f"s{len(self.locals)}", type, [], fold=fold, room=folds.room_in(type))
            self.locals.append(language.declare(type, total.name))
            starts.append(language.assign(total.name, folds.first_value(language, fold, type)))
            once = language.both([f"i{n} == 1" for n in range(len(self.sizes))])
            value = folds.operand(
                language, total, f"int({d}) + 7 * i0", 34 ** len(self.sizes), once
            )
            body += folds.update(choices, language, total, total.name, value)
            ends.append(language.note(type, total.name))
        for n, size in enumerate(self.sizes):
            end = f"opaque({size})" if n == len(self.sizes) - 1 else str(size)
            body = language.loop(
                f"i{n}", choices.pick("001"), end, body, choices.pick([1, 1, 1, 2, -1])
            )
        depth = len(self.sizes) - choices.below(len(self.sizes))
        block = ", ".join(choices.pick(["*", "32", "4"]) if n < 2 else "1" for n in range(depth))
        shape = choices.pick(
            ["*, *", f"*, ({block})" if depth > 1 else f"{choices.pick('*13')}, {block}"]
        )
        return [*starts, f"!$cuf kernel do({depth}) <<<{shape}>>>", *body, *ends]

    def program(self):
        type, key, choices = self.type.fortran, self.type.key, self.choices
        for _ in choices.many(1, 6):
            kinds = {self.copy: 6, self.fill: 1, self.expression: 1, self.intrinsic: 1}
            self.lines += choices.weighted(kinds | {self.loops: 2 * (not self.has_launched)})()
        with choices.part():
            self.lines += [] if self.has_launched else self.loops()
        starts = []
        for name, lows in self.lows.items():
            shape = ", ".join(
                f"{low}:{low + size - 1}" for low, size in zip(lows, self.sizes, strict=True)
            )
            home = self.source.declarations if choices.chance(0.3) else self.locals
            if choices.chance(0.5):
                home.append(f"{type}, allocatable :: {name}({', '.join(':' * len(lows))})")
                starts.append(f"allocate({name}({shape}))")
            else:
                home.append(f"{type} :: {name}({shape})")
            home += [f"!@cuf attributes(device) :: {name}"] * (name != "h")
        fill, show = f"call fill_{key}(h, size(h), {{}})", f"call show_{key}(h, size(h))"
        starts += [fill.format(1), "d = h", fill.format(2), "e = h", fill.format(3)]
        self.source.entry = [*self.locals, *starts, *self.lines, show, "h = d", show, "h = e", show]
        return self.source


def generate(choices, language):
    return Transfers(choices, language).program()
