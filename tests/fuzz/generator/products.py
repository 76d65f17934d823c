"""Products of matrices as people write them: triangular, scaled, in order, batched, with several
terms, or tall and thin. Their sizes are about those at which each size of tile is taken.
"""

from .languages import DOUBLE, FLOAT, INT, LONG, plus
from .shapes import Shapes

# The batch, the rows, the columns and the steps.
SIZES = {
    (225, 225, 17): 6,
    (129, 385, 33): 3,
    (705, 705, 17): 1,
    (1281, 1281, 17): 0.3,
    (12, 33, 33, 17): 2,
    (3, 15, 18, 18, 17): 1,
    (33, 33, 3073): 3,
    (9, 9, 11265): 2,
}


class Products(Shapes):
    def factor(self, *counters):
        value = self.input(*counters)
        way = self.choices.weighted({"plain": 6, "scaled": 2, "centred": 1, "weighted": 1})
        if way == "scaled":
            return f"({self.choices.pick(['2', '(-1)'])} * {value})"
        if way == "plain":
            return value
        return f"({value} - {self.input(counters[-2 if way == 'centred' else -1])})"

    def steps(self, total, batch, i, j, k):
        choices, language, terms = self.choices, self.language, []
        for _ in choices.many(1, choices.pick([1, 2, 3])):
            left, right = self.factor(*batch, i, k), self.factor(*batch * choices.below(2), j, k)
            form = choices.weighted({"{0} * {1}": 4, "{1} * {0}": 2, "({0} - {1})": 1})
            terms.append(f"{choices.pick('++-')} {form.format(left, right)}")
        if choices.chance(0.3):
            terms = [" ".join(terms)]
        return self.loop(k, [language.assign(total, f"{total} {term}") for term in terms])

    def element(self, batch, i, j, k):
        choices, language = self.choices, self.language
        target = self.array([*batch, i, j])(*batch, i, j)
        in_order = [language.directive("loop", "seq")] * choices.chance(0.3)
        if choices.chance(0.4):
            start = choices.pick([[], ["0"], [f"2 * {target}"]])
            starts = [language.assign(target, each) for each in start]
            return [*starts, *in_order, *self.steps(target, batch, i, j, k)]
        total = self.host.name("t")
        self.host.work.locals.append(language.declare(self.type, total))
        self.privates.append(total)
        start = choices.pick(["0", target, self.input(j)])
        result = choices.pick([total, f"2 * {total} - {target}", f"{total} + {self.input(i)}"])
        steps = self.steps(total, batch, i, j, k)
        return [language.assign(total, start), *in_order, *steps, language.assign(target, result)]

    def columns(self, i, j, body):
        """A triangle may have empty rows. The rows are never more than the columns."""
        choices, width = self.choices, self.sizes[j].text
        gap = choices.pick([0, 1, 2, 41])
        if choices.chance(0.4):
            edge = plus(i, choices.pick([0, gap, -gap]))
            guard = f"{j} {choices.pick(['>=', '>', '<=', '<'])} {edge}"
            return self.language.loop(j, "0", width, self.language.branch(guard, body))
        first, end = choices.pick(
            [
                (plus(i, gap), width),
                ("0", plus(i, 1 - gap)),
                ("0", plus(f"{width} - {i}", -gap)),
                (plus(f"{width} - {i}", gap - 1), width),
            ]
        )
        return self.language.loop(j, first, end, body, choices.weighted({1: 7, -1: 1}))

    def program(self):
        choices, language = self.choices, self.language
        *sizes, height, width, depth = choices.weighted(SIZES)
        self.is_large = choices.chance(0.95)
        self.type = choices.weighted({DOUBLE: 6, FLOAT: 2 * (depth < 99), INT: 1, LONG: 1})
        is_triangle = choices.chance(0.4)
        grown = 1.4 if is_triangle and height > 99 else 1
        batch = [self.counter(size) for size in sizes]
        i, j = sorted(
            (self.counter(int(grown * size)) for size in (height, width)),
            key=lambda counter: self.sizes[counter].value,
        )
        if is_triangle and choices.chance(0.6):
            self.sizes[i] = self.sizes[j]
        body = self.element(batch, i, j, self.counter(depth))
        body = self.columns(i, j, body) if is_triangle else self.loop(j, body)

        independent = "independent" * (self.construct == "kernels")
        clauses = [f"private({name})" for name in self.privates]
        is_collapsed = not is_triangle and choices.chance(0.5)
        for counter in [i, *reversed(batch)]:
            directive = [language.directive("loop", independent, *clauses)] * (not is_collapsed)
            body = self.loop(counter, [*directive, *body])
        clauses += [f"collapse({len(batch) + 2})"] * is_collapsed
        holders, data = self.host.data_clauses(each for each in self.host.shared if each.sizes)
        body = [language.directive(self.construct, "loop", independent, *clauses, *data), *body]
        return self.host.finish(language.construct("data", holders, body) if holders else body)


def generate(choices, language):
    return Products(choices, language).program()
