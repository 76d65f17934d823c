"""The programs of `levels`, with gangs in two or three dimensions: each gang loop of a `parallel`
construct is a nest of one loop for each `gang(dim:)`.
"""

from . import levels


class Grids(levels.Levels):
    dimensions = 1

    def size_clauses(self):
        clauses, choices = super().size_clauses(), self.choices
        self.dimensions = choices.pick([2, 2, 3]) if self.construct == "parallel" else 1
        if self.dimensions == 1:
            return clauses
        counts = [choices.pick(["2", "1", "3", "5", "opaque(4)"]) for _ in range(self.dimensions)]
        others = [each for each in clauses if not each.startswith("num_gangs")]
        return [f"num_gangs({', '.join(counts)})", *others]

    def schedule(self, needs_gang):
        clauses, is_parallel, left = super().schedule(needs_gang)
        if needs_gang and is_parallel and not (clauses and clauses[0].startswith("gang")):
            clauses = ["gang", *clauses]
        return clauses, is_parallel, left

    def depth(self, clauses, is_parallel, is_gang, whole):
        return self.dimensions if is_gang else super().depth(clauses, is_parallel, is_gang, whole)

    def call(self):
        """A gang routine would leave the other dimensions to repeat its work."""
        return self.loop() if self.scope.lacks_gangs() else super().call()

    def nest(self, heads, clauses, is_gang, lines):
        if not is_gang:
            return super().nest(heads, clauses, is_gang, lines)
        gang, _, finer = clauses[0].partition(" ")
        static = ", static:*" * ("static" in gang)
        rest = [finer, *clauses[1:]]
        for dimension, head in enumerate(reversed(heads), 1):
            lines = super().nest([head], [f"gang(dim:{dimension}{static})", *rest], True, lines)
            rest = [each for each in rest if each.startswith("reduction")]
        return lines


def generate(choices, language):
    return levels.generate(choices, language, Grids)
