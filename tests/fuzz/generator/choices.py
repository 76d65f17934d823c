"""The random choices behind a program, as a tree that can be cut down and played again.

A family of programs must make a valid program of any choices, and a simpler one of smaller numbers
and fewer parts. Then shrinking needs to know nothing about the programs.
"""

import random
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass
class Record:
    numbers: list = field(default_factory=list)
    parts: list = field(default_factory=list)


class Choices:
    def __init__(self, source):
        """`source` is a seed, or a Record. What a Record lacks is chosen as 0."""
        replays = isinstance(source, Record)
        self.random = None if replays else random.Random(source)
        self.given = source if replays else Record()
        self.record = Record()

    def note(self, drawn, count):
        if not self.random:
            given, place = self.given.numbers, len(self.record.numbers)
            drawn = min(given[place], count - 1) if place < len(given) else 0
        self.record.numbers.append(drawn)
        return drawn

    def below(self, count):
        return self.note(self.random and self.random.randrange(count), count)

    def chance(self, probability):
        return bool(self.note(self.random and int(self.random.random() < probability), 2))

    def pick(self, items):
        items = list(items)
        return items[self.below(len(items))]

    def weighted(self, weights):
        items = [item for item, weight in weights.items() if weight]
        drawn = self.random and self.random.choices(range(len(items)), [weights[i] for i in items])
        return items[self.note(drawn and drawn[0], len(items))]

    def shuffled(self, items):
        left = list(items)
        return [left.pop(self.below(len(left))) for _ in range(len(left))]

    @contextmanager
    def part(self):
        """Keeps the choices inside apart, so that a change to them moves no others."""
        record, given = self.record, self.given
        place = len(record.parts)
        self.given = given.parts[place] if place < len(given.parts) else Record()
        self.record = Record()
        record.parts.append(self.record)
        try:
            yield
        finally:
            self.record, self.given = record, given

    def many(self, least, most):
        """Counts through a list, each of whose items is a part that shrinking may delete."""
        with self.part():
            count = self.random.randint(least, most) if self.random else len(self.given.parts)
            for number in range(min(max(count, least), most)):
                with self.part():
                    yield number


def simpler(record):
    """Each record that is one cut away, with the cuts nearest the root first."""
    level = [(record, lambda new: new)]
    numbers = []
    while level:
        deeper = []
        for node, rebuild in level:
            for place, part in enumerate(node.parts):

                def replace(*new, node=node, rebuild=rebuild, place=place):
                    parts = [*node.parts[:place], *new, *node.parts[place + 1 :]]
                    return rebuild(Record(node.numbers, parts))

                yield replace()
                yield replace(Record())
                yield from (replace(inner) for each in part.parts for inner in each.parts)
                deeper.append((part, replace))
            numbers.append((node, rebuild))
        level = deeper
    for node, rebuild in numbers:
        for place, number in enumerate(node.numbers):
            for less in sorted({0, number // 2} - {number}):
                changed = [*node.numbers[:place], less, *node.numbers[place + 1 :]]
                yield rebuild(Record(changed, node.parts))
