"""Runs a nest in Python, and finds its dependences and its sections by watching every access."""

import math
import re
from collections import defaultdict

from nests import ARRAYS, FOLDS, SCALARS, TEMPORARY, If, Loop
from programs import START, first_value, starts

FUNCTIONS = {
    "iand": lambda x, y: x & y,
    "ieor": lambda x, y: x ^ y,
    "mod": lambda x, y: int(math.fmod(x, y)),
}


class Array:
    def __init__(self, trace, name, start):
        self.trace, self.name, self.start = trace, name, start

    def __getitem__(self, index):
        self.trace.touch(self.name, index, self.start + index, False)
        return self.trace.memory.get(self.start + index, first_value(self.start + index))

    def __setitem__(self, index, value):
        self.trace.touch(self.name, index, self.start + index, True)
        self.trace.memory[self.start + index] = value


class Trace:
    """`flows` has the lines of the loops in which an iteration reads what an earlier one wrote.
    `clashes` has, for each loop, the places that two iterations touch and one of them writes.
    """

    def __init__(self, nest, n, m, ld, apart):
        self.flows, self.clashes, self.entered = set(), defaultdict(set), set()
        self.touched = defaultdict(set)
        self.active = []  # For each loop that is running: its line, and what it has touched.
        self.memory = {-1 - n: 1 for n in range(TEMPORARY)} | {-9: START[SCALARS.index("last")]}
        names = dict(FUNCTIONS, n=n, m=m, ld=ld, iterate=self.iterate, flag=0)
        names |= zip(FOLDS, START, strict=False)
        for name, start in zip(ARRAYS, starts(nest, apart), strict=True):
            names[name] = Array(self, name, start)
        names |= {"t": Array(self, "t", -TEMPORARY), "last": Array(self, "last", -9)}
        text = "\n".join(python_lines(nest.body))
        exec(re.sub(r"\blast\b", "last[0]", text), names)

    def iterate(self, line, first, last, step):
        state = [line, 0, {}, {}]
        self.active.append(state)
        for state[1] in range(first, last + (1 if step > 0 else -1), step):
            if state[1] != first:
                self.entered.add(line)
            yield state[1]
        self.active.pop()

    def touch(self, name, index, place, writes):
        self.touched[name].add(index)
        for line, iteration, writers, readers in self.active:
            written = writers.get(place, iteration) != iteration
            if written and not writes:
                self.flows.add(line)
            if written or (writes and readers.get(place, iteration) != iteration):
                self.clashes[line].add(place)
            if writes:
                writers[place] = iteration
            else:
                readers.setdefault(place, iteration)


def python_lines(body):
    for node in body:
        if isinstance(node, Loop):
            arguments = f"{node.line}, {node.first}, {node.last}, {node.step}"
            yield f"for {node.counter} in iterate({arguments}):"
        elif isinstance(node, If):
            yield f"if {node.condition}:"
        else:
            yield node
            continue
        yield from ("  " + line for line in python_lines(node.body))
