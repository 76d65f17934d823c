"""Nests that reach the planner's special schedules, at sizes that leave remainders: products,
all-pairs loops, long sums, prefix sums, interleaved streams, stencils, records and histograms.

The sizes of a large program lie just past the thresholds in src/schedules.
"""

from . import folds
from .hosts import Host
from .languages import DOUBLE, INT, LONG, WIDE, plus


class Shapes:
    def __init__(self, choices, language):
        self.choices, self.language, self.host = choices, language, Host(choices, language)
        self.is_large = choices.chance(0.8)
        self.construct = choices.pick(["parallel", "kernels"])
        self.type = choices.pick([DOUBLE, *WIDE])
        self.sizes, self.privates, self.reductions = {}, [], []

    def counter(self, large):
        """Its size is `large` or a little more, in a large program."""
        choices = self.choices
        value = (
            large + choices.below(min(large, 70) // 4 + 1)
            if self.is_large
            else 1 + choices.below(19)
        )
        return self.counter_of(value, choices.chance(0.2))

    def counter_of(self, size, is_constant):
        name = self.host.name("i")
        self.sizes[name] = self.host.size(size, is_constant)
        if self.language.is_fortran:
            self.host.work.locals.append(self.language.declare(INT, name))
        return name

    def array(self, counters, type=None, **properties):
        """A function from subscripts to an element. The dimensions may be in any order."""
        order = range(len(counters))
        order = self.choices.shuffled(order) if self.choices.chance(0.4) else order
        sizes = [self.sizes[counters[place]] for place in order]
        view = self.host.work.views[self.host.array(type or self.type, sizes, **properties)]
        return lambda *subscripts: view.at([subscripts[place] for place in order])

    def input(self, *counters):
        return self.array(counters, is_input=True)(*counters)

    def loop(self, counter, body):
        form = self.choices.weighted({"plain": 6, "late": 1, "down": 1})
        first = "1" if form == "late" and self.sizes[counter].value > 1 else "0"
        step = -1 if form == "down" else 1
        return self.language.loop(counter, first, self.sizes[counter].text, body, step)

    def summed(self, counter, terms, store, guard=None):
        """Folds each term along `counter`, and gives the results to `store`."""
        language, starts, updates, names, clauses = self.language, [], [], [], []
        for term in terms:
            fold, name = self.choices.weighted({"+": 6, "max": 1, "min": 1}), self.host.name("t")
            self.host.work.locals.append(language.declare(self.type, name))
            starts.append(language.assign(name, {"+": "3", "max": "-99999", "min": "99999"}[fold]))
            value = f"{name} + {term}" if fold == "+" else f"{fold}({name}, {term})"
            updates.append(language.assign(name, value))
            clauses.append(folds.clause(language, fold, name))
            names.append(name)
        self.privates += names
        updates = language.branch(guard, updates) if guard else updates
        way = self.choices.pick([None, ["seq"], clauses, ["vector", *clauses]])
        directive = [language.directive("loop", *way)] if way else []
        return [*starts, *directive, *self.loop(counter, updates), *store(" + ".join(names))]

    def stored(self, counters):
        target = self.array(counters)(*counters)
        return lambda value: [
            self.language.assign(target, self.choices.pick([f"{target} + {value}", value]))
        ]

    def product(self):
        sizes = self.choices.weighted({(193, 193): 2, (4, 65, 65): 1, (120, 65, 65): 1})
        outer = [self.counter(size) for size in sizes]
        *batch, i, j = outer
        k = self.counter(17)
        left, right = self.input(*batch, i, k), self.input(k, j)
        terms = [self.choices.weighted({f"{left} * {right}": 3, f"({left} - {right})": 1})]
        terms += [f"({left} + {right})"] * self.choices.chance(0.2)
        if self.choices.chance(0.3):
            target = self.array(outer)(*outer)
            return outer, self.loop(k, [self.language.assign(target, f"{target} + {terms[0]}")])
        return outer, self.summed(k, terms, self.stored(outer))

    def all_pairs(self):
        i, j = self.counter(30465), self.counter(513)
        place = self.array([i], is_input=True)
        terms = [f"({place(j if self.is_large else i)} - {place(i)}) * {self.input(j)}"]
        terms += [f"({self.input(j)} - {place(i)})"] * self.choices.chance(0.4)
        guard = f"{i} != {j}" if self.choices.chance(0.5) else None
        return [i], self.summed(j, terms, self.stored([i]), guard)

    def long_sum(self):
        has_lanes = self.choices.chance(0.5)
        outer = [
            self.counter(size)
            for size in self.choices.pick([[3], [2, 3]] if has_lanes else [[257], [5, 33]])
        ]
        k = self.counter(self.choices.pick([8192, 13001] if has_lanes else [256, 601]))
        terms = [self.input(*outer, k) if has_lanes else self.input(k, *outer)]
        terms += [f"({terms[0]} - {self.input(k)})"] * self.choices.chance(0.4)
        return outer, self.summed(k, terms, self.stored(outer))

    def prefix_sum(self):
        choices, language = self.choices, self.language
        outer = [self.counter(size) for size in choices.pick([[1], [3], [2, 3]])]
        k = self.counter(choices.pick([129, 577, 5377, 12001]))
        place = choices.pick([[*outer, k], [k, *outer]])
        names, body = [self.host.name("t") for _ in choices.many(1, 2)], []
        for name in names:
            self.host.work.locals.append(language.declare(self.type, name))
            term = self.input(*place)
            update = [language.assign(name, f"{name} {choices.pick('+-')} {term}")]
            update = language.branch(f"{term} > 40", update) if choices.chance(0.3) else update
            store = self.stored(place)(name)
            body += [*update, *store] if choices.chance(0.6) else [*store, *update]
        self.privates += names
        after = self.stored(outer)(" + ".join(names)) * choices.chance(0.5)
        return outer, [*(language.assign(name, "3") for name in names), *self.loop(k, body), *after]

    def stream(self):
        outer = [self.counter(n) for n in self.choices.pick([[131073], [363, 363], [4, 131, 257]])]
        source = self.array(outer, is_input=True)
        near = [f"max({plus(each, -1)}, 0)" if self.choices.chance(0.4) else each for each in outer]
        value = f"{source(*outer)} + {source(*near)}"
        body = self.stored(outer)(value)
        if self.choices.chance(0.5):
            total = self.host.scalar(LONG, self.choices.pick("+^"))
            self.reductions.append(folds.clause(self.language, total.fold, total.name))
            operand = self.language.cast(LONG, value)
            body += folds.update(self.choices, self.language, total, total.name, operand)
        if self.choices.chance(0.3):
            body = self.language.branch(f"{source(*outer)} > 40", body)
        return outer, body

    def stencil(self):
        choices = self.choices
        sizes = choices.pick([[513, 513], [7501, 35], [17, 67, 131], [16, 257, 33]])
        outer, width = [self.counter(size) for size in sizes], choices.pick([3, 2, 5])
        padded = [self.counter_of(self.sizes[each].value + width - 1, False) for each in outer]
        source = self.array(padded, is_input=True)
        if choices.chance(0.5):
            points = [
                source(*(plus(each, choices.below(width)) for each in outer))
                for _ in choices.many(3, 14)
            ]
            return outer, self.stored(outer)(" + ".join(points))
        taps = {each: self.counter_of(width, True) for each in choices.shuffled(outer)[:2]}
        point = source(*(f"{each} + {taps[each]}" if each in taps else each for each in outer))
        target, (slow, fast) = self.array(outer)(*outer), taps.values()
        update = self.language.assign(target, f"{target} + {point} * {self.input(slow, fast)}")
        return outer, self.loop(slow, self.loop(fast, [update]))

    def records(self):
        choices, body, i = self.choices, [], self.counter(131073)
        self.type = choices.pick([INT, DOUBLE])
        width = choices.pick([3, 2, 4, 5])
        field = self.counter_of(width, True)
        source, target = self.array([i, field], is_input=True), self.array([i, field])
        for _ in choices.many(2, 6):
            left, right = target(i, str(choices.below(width))), source(i, str(choices.below(width)))
            update = [self.language.assign(left, choices.pick([f"{left} + {right}", right]))]
            body += self.language.branch(f"{right} > 40", update) if choices.chance(0.2) else update
        return [i], body

    def histogram(self):
        choices, language, body = self.choices, self.language, []
        outer = [self.counter(size) for size in choices.pick([[3001], [37, 101], [3, 17, 33]])]
        key = f"{language.whole(self.type, self.input(*outer))} * 89 + {outer[-1]}"
        for _ in choices.many(1, 3):
            fold, type = folds.choose(choices, language, True, True)
            size = self.host.size(choices.pick([7, 1, 33, 256, 1025, 9001]), choices.chance(0.5))
            counts = self.host.array(type, [size], fold=fold)
            target = self.host.work.views[counts].at([f"mod({key}, {size.text})"])
            once = language.both([f"{each} == 1" for each in outer])
            value = folds.operand(language, counts, f"{key} + {outer[0]}", 7000, once)
            body += [language.directive("atomic")]
            body += folds.update(choices, language, counts, target, value, True)
        return outer, body

    def program(self):
        choices, language = self.choices, self.language
        outer, body = choices.weighted(
            {
                self.histogram: 6,
                self.long_sum: 5,
                self.prefix_sum: 4,
                self.stream: 3,
                self.stencil: 4,
                self.records: 2,
                self.product: 3,
                self.all_pairs: 0.4,
            }
        )()
        independent = "independent" * (self.construct == "kernels")
        clauses = [*(f"private({name})" for name in self.privates), *self.reductions]
        is_collapsed = choices.chance(0.5)
        for counter in reversed(outer):
            body = self.loop(counter, body)
            if not is_collapsed and counter != outer[0]:
                body = [language.directive("loop", independent, *clauses), *body]
        clauses += [f"collapse({len(outer)})"] * is_collapsed
        holders, data = self.host.data_clauses(each for each in self.host.shared if each.sizes)
        body = [language.directive(self.construct, "loop", independent, *clauses, *data), *body]
        return self.host.finish(language.construct("data", holders, body) if holders else body)


def generate(choices, language):
    return Shapes(choices, language).program()
