"""A loop of the host around one construct, which works out a plane from the planes beside it.

What a point reads may keep to its column, or to its row, or lie anywhere. The data may stay on the
device, or be copied in each pass.
"""

from .hosts import Host
from .languages import INT, WIDE, plus


class Planes:
    def __init__(self, choices, language):
        self.choices, self.language, self.host = choices, language, Host(choices, language)
        self.sizes = {}
        self.plane = self.counter(choices.pick([7, 23, 41, 3]))
        self.inner = [self.counter(n) for n in choices.pick([[18, 19], [37], [3, 3], [17, 33]])]
        self.near = self.scalar("k")
        self.outputs = [self.array() for _ in choices.many(1, 2)]
        self.inputs = [self.array(is_input=True) for _ in choices.many(0, 2)]
        self.strays = choices.weighted({0: 6, 1: 2, 2: 1})  # How many counters a read may change.

    def scalar(self, prefix):
        name = self.host.name(prefix)
        self.host.work.locals.append(self.language.declare(INT, name))
        return name

    def counter(self, size):
        name = self.scalar("i") if self.language.is_fortran else self.host.name("i")
        self.sizes[name] = self.host.size(size, self.choices.chance(0.3))
        return name

    def array(self, **properties):
        counters, type = [self.plane, *self.inner], self.choices.pick(WIDE)
        counters = self.choices.shuffled(counters) if self.choices.chance(0.4) else counters
        sizes = [self.sizes[each] for each in counters]
        view = self.host.work.views[self.host.array(type, sizes, **properties)]
        return lambda changes: view.at([changes.get(each, each) for each in counters]), type

    def read(self):
        choices, changes = self.choices, {}
        if choices.chance(0.7):
            planes = [plus(self.plane, -1), plus(self.plane, 1), self.near]
            changes[self.plane] = choices.pick(planes)
            for counter in self.inner[::-1][: self.strays]:
                if choices.chance(0.5):
                    changes[counter] = f"{self.sizes[counter].text} - 1 - {counter}"
        at, type = choices.pick(self.outputs + self.inputs)
        return self.language.whole(type, at(changes))

    def nest(self, independent):
        choices, language, body = self.choices, self.language, []
        for _ in choices.many(1, 3):
            terms = [f"{2 * number + 1} * {self.read()}" for number in choices.many(1, 3)]
            terms += [choices.pick([self.plane, self.near])] * choices.chance(0.3)
            at, type = choices.pick(self.outputs)
            value = language.cast(type, f"iand({' + '.join(terms)}, 127)")
            store = [language.assign(at({}), value)]
            body += language.branch(f"{self.read()} > 40", store) if choices.chance(0.2) else store
        for counter in reversed(self.inner):
            body = language.loop(counter, "0", self.sizes[counter].text, body)
            body = [language.directive("loop", independent), *body]
        return body

    def program(self):
        choices, language, k = self.choices, self.language, self.plane
        construct = choices.pick(["parallel", "kernels"])
        nest = self.nest("independent" * (construct == "kernels"))
        views = [self.host.work.views[each] for each in self.host.shared]
        holders, own = self.host.data_clauses(self.host.shared)
        held = choices.weighted({"region": 4, "entered": 2, "never": 1})
        if held != "never":
            own = choices.pick([[], own, ["default(present)"]])
        is_async = held != "never" and choices.chance(0.2)
        clauses = [*own, *["async(1)"] * is_async]
        if construct == "parallel" and choices.chance(0.2):
            clauses.append(f"num_gangs({self.sizes[self.inner[0]].text})")

        # The neighbour's number comes from the counter, or counts along by itself.
        step, end = choices.pick([1, -1, 2, -2]), plus(self.sizes[k].text, -1)
        body = language.construct(construct, clauses, nest)
        before = [language.assign(self.near, "0" if step > 0 else end)]
        if choices.chance(0.3):
            body.append(language.assign(self.near, plus(self.near, step)))
        else:
            body.insert(0, language.assign(self.near, plus(k, choices.pick([-1, 1]))))
        if choices.chance(0.1):
            body.append(language.note(INT, k))
        body = language.loop(k, "1", end, body, step)
        if choices.chance(0.2):
            body = [*body, *before, *body]
        body = [*before, *body, *[language.directive("wait")] * is_async]
        body.append(language.note(INT, self.near))

        everything = ", ".join(view.whole for view in views)
        if held == "region":
            body = language.construct("data", [f"copy({everything})"], body)
        elif held == "entered":
            body.insert(0, language.directive(f"enter data copyin({everything})"))
            body.append(language.directive(f"exit data copyout({everything})"))
        return self.host.finish(language.construct("data", holders, body) if holders else body)


def generate(choices, language):
    return Planes(choices, language).program()
