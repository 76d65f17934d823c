"""Threads that each sweep along a line of their own, forwards and backwards, as line solvers do.

The arrays' dimensions are in any order, so a line may lie along memory or across it.
"""

from . import storage
from .hosts import Host
from .languages import INT, NUMBERS, WIDE, plus

REACH = 2  # Of a subscript, on either side of the sweep's counter.


class Lines:
    def __init__(self, choices, language):
        self.choices, self.language, self.host = choices, language, Host(choices, language)
        self.construct = choices.pick(["parallel", "kernels"])
        self.sizes, self.privates = {}, []
        sizes = choices.pick([[33], [16], [71], [35], [3, 17], [18, 20], [2, 2, 21], [5]])
        self.outer = [self.counter(size) for size in sizes]
        self.along = self.counter(choices.pick([37, 20, 21, 36, 68, 101, 139, 5]))
        self.part = self.counter(choices.pick([2, 3]), is_constant=True)
        self.short = None  # The counter `part`, within a loop over it.
        self.outputs = [self.array() for _ in choices.many(1, 3)]
        self.inputs = [self.array(is_input=True) for _ in choices.many(0, 3)]

    def counter(self, size, is_constant=False):
        name = self.host.name("i")
        self.sizes[name] = self.host.size(size, is_constant or self.choices.chance(0.2))
        if self.language.is_fortran:
            self.host.work.locals.append(self.language.declare(INT, name))
        return name

    def array(self, is_input=False):
        """A function from a place on the line to the element of this thread, and its type."""
        choices = self.choices
        is_common = is_input and choices.chance(0.15)
        counters = [*self.outer[is_common:], self.along, *[self.part] * choices.chance(0.3)]
        counters = choices.shuffled(counters)
        narrow = [each for each in NUMBERS if each.key == "i2"]
        type = choices.pick(narrow if choices.chance(0.1) else WIDE)
        sizes = [self.sizes[each] for each in counters]
        view = self.host.work.views[self.host.array(type, sizes, is_input=is_input)]

        def at(place):
            part = str(choices.below(2))
            part = choices.pick([self.short, part]) if self.short else part
            return view.at([{self.along: place, self.part: part}.get(c, c) for c in counters])

        return at, type

    def scratch(self):
        """A private line, and the loop that fills it."""
        name, type = self.host.name("w"), self.choices.pick(WIDE)
        size = self.sizes[self.along]
        view, declaration = storage.local(self.choices, self.language, name, type, [size])
        self.host.work.locals.append(declaration)
        self.privates.append(name)
        fill = self.language.assign(view.at([self.along]), self.value(lambda: self.along))
        self.outputs.append((lambda place: view.at([place]), type))
        return self.language.loop(self.along, "0", size.text, [fill])

    def value(self, place, *more):
        terms = list(more)
        for number in self.choices.many(1, 3):
            at, type = self.choices.pick(self.outputs + self.inputs)
            terms.append(f"{2 * number + 1} * {self.language.whole(type, at(place()))}")
        return f"iand({' + '.join(terms)}, 127)"

    def statement(self, place, carried):
        choices, language = self.choices, self.language
        kind = choices.weighted({"store": 8, "carry": 2, "branch": 2, "loop": not self.short})
        if kind == "loop":
            self.short = self.part
            body = [line for _ in choices.many(1, 2) for line in self.statement(place, carried)]
            self.short = None
            return language.loop(self.part, "0", self.sizes[self.part].text, body)
        if kind == "branch":
            otherwise = self.statement(place, carried) if choices.chance(0.4) else []
            condition = f"{self.value(place)} > 50"
            return language.branch(condition, self.statement(place, carried), otherwise)
        value = self.value(place, *[carried] * choices.chance(0.4))
        if kind == "carry":
            return [language.assign(carried, value)]
        at, type = choices.pick(self.outputs)
        return [language.assign(at(place()), language.cast(type, value))]

    def guarded(self, carried):
        """A statement that looks beyond the counter, and only where the line goes on."""
        i, offset = self.along, self.choices.pick([-1, 1, -2, 2])
        inside = f"{plus(i, offset)} < {self.sizes[i].text}" if offset > 0 else f"{i} >= {-offset}"
        body = self.statement(lambda: self.choices.pick([plus(i, offset), i]), carried)
        return self.language.branch(inside, body)

    def sweep(self, carried):
        choices, i = self.choices, self.along
        length, margin = self.sizes[i].text, choices.pick([1, REACH, 0])

        def place():
            if choices.chance(0.04):
                return choices.pick(["0", plus(length, -1), f"{length} - 1 - {i}"])
            return plus(i, choices.pick([0, *range(-margin, margin + 1)]))

        body = []
        for _ in choices.many(1, 4):
            body += self.guarded(carried) if choices.chance(0.2) else self.statement(place, carried)
        body.append(self.language.assign(carried, self.value(place, f"3 * {carried}")))
        end = plus(length, -margin)
        if choices.chance(0.1):
            end = f"{end} - mod({self.outer[-1]}, 3)"
        loop = self.language.loop(i, str(margin), end, body, choices.pick([1, -1, 1, -1, 2]))
        if choices.chance(0.1):
            return self.language.branch(f"mod({self.outer[-1]}, 4) != 1", loop)
        return loop

    def program(self):
        choices, language, carried = self.choices, self.language, self.host.name("t")
        self.host.work.locals.append(language.declare(INT, carried))
        self.privates.append(carried)
        last, first = plus(self.sizes[self.along].text, -1), self.outputs[0]
        body = [language.assign(carried, self.outer[-1])]
        body += [line for _ in choices.many(0, 2) if choices.chance(0.3) for line in self.scratch()]
        for _ in choices.many(1, 3):
            if choices.chance(0.5):
                body += self.statement(lambda: choices.pick(["0", last]), carried)
            body += self.sweep(carried)
        body.append(language.assign(first[0](last), language.cast(first[1], carried)))
        for counter in reversed(self.outer):
            body = language.loop(counter, "0", self.sizes[counter].text, body)
        holders, data = self.host.data_clauses(self.host.shared)
        clauses = ["independent", f"collapse({len(self.outer)})", *data]
        clauses += [f"private({name})" for name in self.privates]
        body = [language.directive(self.construct, "loop", *clauses), *body]
        return self.host.finish(language.construct("data", holders, body) if holders else body)


def generate(choices, language):
    return Lines(choices, language).program()
