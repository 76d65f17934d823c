"""What the languages' spellings share: the choices, and the directives that follow from them.

The first of each list of options is the plain one, so the plain spelling is that of no choices.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from generator.choices import Choices, Record

from .nest import COUNTERS, Nest


@dataclass
class Home:
    """Where some of a routine's data lives, and how the routine comes by it."""

    uses: list[str]  # How the routine writes each bound, or each array.
    parameters: dict[str, str] = field(default_factory=dict)  # Declarations, by name.
    arguments: dict[str, str] = field(default_factory=dict)  # By the same names.
    locals: list[str] = field(default_factory=list)
    prelude: list[str] = field(default_factory=list)
    holder: str = ""  # What a data clause would name, if these are not plain scalars.


@dataclass
class Directives:
    data: str  # That of a data region around the construct, or nothing.
    construct: str  # `parallel` or `kernels` with its clauses, unless it is combined.
    loops: list[str]  # For each loop, the outermost first: a directive or nothing.
    waits: bool


class Spelling:
    def __init__(self, nest: Nest, seed: int, source: int | Record) -> None:
        self.nest = nest
        self.seed = seed
        self.name = f"spelling_{seed}" if seed >= 0 else "plain"
        self.choices = Choices(source)
        self.departures: dict[str, str] = {}  # The choices that are not plain.
        self.definition: list[str] = []
        self.call: list[str] = []
        self.is_method = False
        self.needs_holders = False  # The arrays lie behind the device's copy of a structure.

    def pick(self, what: str, options: Iterable[str]) -> str:
        listed = list(options)
        chosen: str = self.choices.pick(listed)
        if chosen != listed[0]:
            self.departures[what] = chosen
        return chosen

    def maybe(self, what: str, probability: float = 0.5) -> bool:
        chosen: bool = self.choices.chance(probability)
        if chosen:
            self.departures[what] = "yes"
        return chosen

    def describe(self) -> str:
        return ", ".join(f"{what}: {how}" for what, how in self.departures.items()) or "plain"

    def place_data(self, can_be_implicit: bool, needs_sizes: bool) -> None:
        """Decides what the caller puts on the device, and what the routine does."""
        options = ["present", "default(present)", "entered", "data region", "clauses"]
        self.placement = self.pick("data", options + ["implicit"] * can_be_implicit)
        self.enters_arrays = self.placement in options[:3]
        self.enters_sizes = (
            self.maybe("sizes on the device")
            or self.placement == "default(present)"
            or (needs_sizes and self.enters_arrays)
        )

    def directives(
        self,
        sections: list[str],
        holders: list[str],
        outside: list[str],
        coefficient: str,
        total: str,
        is_provable: bool,
        is_one_statement: bool = False,
    ) -> Directives:
        """`outside` are the counters and temporaries that are declared before the construct.

        `coefficient` is given if it is a variable. Where the arrays lie behind pointers that only
        the device holds, nothing `is_provable`, so each loop is declared independent.
        """
        construct = self.pick("construct", ["parallel", "kernels"])
        forms = ["collapse", "each", "levels", "gang vector", "tile"]
        forms = forms[:1] + forms[3:4] if is_one_statement else forms
        forms += ["outermost"] * (is_provable and not is_one_statement)
        forms += ["none", "none"] * (is_provable and construct == "kernels")
        form = self.pick("loops", forms)
        loops = self.loop_clauses(form, is_one_statement)
        marked = [each for each in loops if each is not None]
        if self.maybe("independent", 0.4) or (construct == "kernels" and not is_provable):
            for each in marked:
                each.append("independent")
        private = self.add_privates(marked, outside, construct) if marked else []
        is_shared = "w" in outside and "w" not in private
        reduction = f"reduction({self.nest.reduction}:{total})"
        is_found = self.maybe("no reduction clause") and construct == "kernels"
        if self.nest.reduction and not (is_found and all("independent" not in e for e in marked)):
            for each in marked:
                each.append(reduction)

        data = self.data_clauses(sections, holders)
        own = [] if self.placement == "data region" else data
        own += ["create(w)"] * (self.placement == "default(present)" and is_shared)
        if self.maybe("firstprivate", 0.2) and coefficient and construct == "parallel":
            own += [f"firstprivate({coefficient})"] * (coefficient not in holders)
        extra = self.pick("clause", ["", "", "", "async", "async(1)", "vector_length(128)", "if"])
        own += {"": [], "if": ["if(offloads)"]}.get(extra, [extra])
        is_combined = not self.maybe("separate construct", 0.4) and bool(marked)
        if self.maybe("reduced on the construct") and self.nest.reduction:
            own += [reduction] * (construct == "parallel" and not is_combined)
        lines = ["" if each is None else " ".join(["loop", *each]) for each in loops]
        if is_combined:
            lines[0] = " ".join([construct, lines[0], *own])
        return Directives(
            " ".join(["data", *data]) if self.placement == "data region" else "",
            "" if is_combined else " ".join([construct, *own]),
            lines,
            extra.startswith("async"),
        )

    def loop_clauses(self, form: str, is_one_statement: bool) -> list[list[str] | None]:
        rank = self.nest.rank
        collapse = [f"collapse({rank})"] * (rank > 1 and not is_one_statement)
        rest: list[list[str] | None] = [None] * (rank - 1)
        levels = {1: ["gang vector"], 2: ["gang", "vector"], 3: ["gang", "worker", "vector"]}[rank]
        sizes = {1: "128", 2: "32,4", 3: "16,4,2"}[rank]
        by_form: dict[str, list[list[str] | None]] = {
            "collapse": [collapse, *rest],
            "each": [[] for _ in range(rank)],
            "levels": [[level] for level in levels],
            "gang vector": [["gang vector", *collapse], *rest],
            "tile": [[f"tile({sizes})"], *rest],
            "outermost": [[], *rest],
            "none": [None, *rest],
        }
        return by_form[form]

    def add_privates(
        self, marked: list[list[str]], outside: list[str], construct: str
    ) -> list[str]:
        """Returns the temporaries that it makes private."""
        counters = [each for each in outside if each in COUNTERS]
        scalars = [each for each in outside if each in "tm"]
        if self.maybe("private counters", 0.3) and counters:
            marked[0].append(f"private({', '.join(counters)})")
        # Only an array needs the clause, and not even that where the compiler judges the loop.
        is_judged = construct == "kernels" and "independent" not in marked[-1]
        is_wanted = self.maybe("private temporaries")
        private = scalars * is_wanted + ["w"] * ("w" in outside and (is_wanted or not is_judged))
        if private:
            marked[-1].append(f"private({', '.join(private)})")
        return private

    def data_clauses(self, sections: list[str], holders: list[str]) -> list[str]:
        names_holders = self.maybe("sizes in clauses")
        prefix = self.pick("prefix", ["", "", "p", "present_or_"])
        if self.placement == "present":
            named = holders * (names_holders and self.enters_sizes) + sections
            return [f"present({', '.join(named)})"]
        if self.placement == "default(present)":
            return ["default(present)"]
        if self.placement in ("entered", "implicit"):
            return []
        named = holders * (names_holders or self.needs_holders) + sections[1:]
        copied_in = [f"{prefix}copyin({', '.join(named)})"] * bool(named)
        return [*copied_in, f"{prefix}copy({sections[0]})"]


def merged(homes: Iterable[Home]) -> Home:
    whole = Home([])
    for home in homes:
        whole.parameters |= home.parameters
        whole.arguments |= home.arguments
        whole.locals += [each for each in home.locals if each not in whole.locals]
        whole.prelude += [each for each in home.prelude if each not in whole.prelude]
    return whole


def holders_of(homes: Iterable[Home]) -> list[str]:
    return list(dict.fromkeys(home.holder for home in homes if home.holder))


def indented(lines: Iterable[str], depth: int = 1) -> list[str]:
    return ["  " * depth + line for line in lines]
