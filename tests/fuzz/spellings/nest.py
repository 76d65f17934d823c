"""The nest that is respelt: a stencil over `b` and `c` that updates `a`, and may be reduced.

Each loop runs from 1 to its bound, and the arrays have one more element at each end. All values are
small whole numbers, so every order of summing gives the same answer.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

COUNTERS = "ijk"  # The first walks memory.
AXES = "xyz"
ARRAYS = "abc"
ALPHA = 3
# By rank. A nest has iterations for many blocks, and no more than the emulated card holds at once,
# since how many rounds a thread of a larger one takes is a matter of tuning.
EXTENTS = {1: (3000, 4096), 2: (52, 64), 3: (13, 16)}
# A routine that is given a derived type must load the descriptors of its three arrays. The stencil
# has at least as many points as those have words.
POINTS = {1: 6, 2: 9, 3: 9}
FORTRAN_POINTS = {1: 6, 2: 18, 3: 30}

Element = Callable[[str, Sequence[str]], str]  # An array's element, at offsets from the counters.


class Syntax(Protocol):
    end: str  # Of a statement.

    def slot(self, index: str) -> str:
        """The element of the scratch array `w`, counted from 1."""

    def when(self, condition: str, statement: str) -> str: ...

    def thrice(self, statement: str) -> list[str]:
        """A sequential loop in which `m` goes from 1 to 3."""


@dataclass(frozen=True)
class Nest:
    extents: tuple[int, ...]
    points: tuple[tuple[str, int, tuple[int, ...]], ...]  # Each an array, a weight and offsets.
    has_inner_loop: bool
    has_scratch: bool
    has_condition: bool
    reduction: str  # "+", "max" or nothing.

    @property
    def rank(self) -> int:
        return len(self.extents)

    def body(self, syntax: Syntax, element: Element, scaled: str) -> list[str]:
        """It leaves in `t` the value to reduce. `scaled` is `t` times the coefficient."""
        here = [""] * self.rank
        along = [" + m - 2", *here[1:]]
        terms = [
            f"{weight} * " + element(array, [("", " + 1", " - 1")[each] for each in offsets])
            for array, weight, offsets in self.points
        ]
        lines = [f"t = {' + '.join(terms[:3])}{syntax.end}"]
        for first in range(3, len(terms), 3):
            lines.append(f"t = t - {' + '.join(terms[first : first + 3])}{syntax.end}")
        if self.has_scratch:
            lines += syntax.thrice(f"{syntax.slot('m')} = t + {element('c', along)}{syntax.end}")
            lines.append(f"t = {syntax.slot('1')} - {syntax.slot('2')} * {syntax.slot('3')}")
            lines[-1] += syntax.end
        if self.has_inner_loop:
            lines += syntax.thrice(f"t = t + m * {element('b', along)}{syntax.end}")
        if self.has_condition:
            statement = f"t = t - {element('c', here)}{syntax.end}"
            lines.append(syntax.when(f"{element('b', here)} > 2", statement))
        return [*lines, f"{element('a', here)} = {element('a', here)} + {scaled}{syntax.end}"]


def nest_of(seed: int, points: dict[int, int]) -> Nest:
    draw = random.Random(f"nest {seed}")
    rank = draw.choice([1, 2, 2, 3, 3])
    places = [
        (array, tuple((number // 3**axis) % 3 - 1 for axis in range(rank)))
        for array in "bc"
        for number in range(3**rank)
    ]
    chosen = draw.sample(places, points[rank])
    return Nest(
        extents=tuple(draw.randint(*EXTENTS[rank]) for _ in range(rank)),
        points=tuple((array, draw.randint(1, 5), offsets) for array, offsets in chosen),
        has_inner_loop=draw.random() < 0.3,
        has_scratch=draw.random() < 0.25,
        has_condition=draw.random() < 0.3,
        reduction=draw.choice(["", "", "", "+", "+", "max"]),
    )
