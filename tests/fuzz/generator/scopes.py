"""Keeps a program free of races: an access is written only if the loops around it allow it."""

from dataclasses import dataclass, field

READ, WRITE = "read", "write"  # The other kinds are ("atomic", fold) and ("reduce", fold).


@dataclass(eq=False)
class Variable:
    name: str
    type: object
    sizes: list
    home: object = None  # The scope that it is private to. None if the host has it too.
    fold: str | None = None  # The one operator that accumulates in it. Others hold 0 to 127.
    owners: list = field(
        default_factory=list
    )  # The loop and subscript of each dimension, at first.
    is_input: bool = False
    is_hidden: bool = False  # Only the statement that made it may use it.
    is_read: bool = False
    room: int = 0  # How much more can be added to it exactly.
    kinds: set = field(default_factory=set)


@dataclass(frozen=True)
class Access:
    subscripts: tuple
    kind: object
    gang_loop: object


@dataclass(eq=False)
class Scope:
    """A compute construct, a loop, a branch or a routine."""

    parent: object
    levels: tuple  # Those that the code inside may still use.
    weight: int  # At most how often that code runs.
    size: object = None  # Of a loop. Its `index` lies between 0 and this.
    index: str = ""
    number: str = ""  # The index as an int.
    is_parallel: bool = False
    is_gang: bool = False
    is_redundant: bool = False  # Every gang runs it, with no order between them.
    is_routine: bool = False
    may_not_run: bool = False
    has_calls: bool = False
    clauses: list | None = None  # Of its directive, if it has one.
    variables: list = field(default_factory=list)
    accesses: dict = field(default_factory=dict)

    def chain(self, end=None):
        """This scope and those around it, stopping short of `end`."""
        scope = self
        while scope is not end:
            yield scope
            scope = scope.parent

    def loops(self):
        return [scope for scope in self.chain() if scope.size]

    def own_subscripts(self):
        """Those that differ between any two iterations."""
        return [self.index, f"{self.size.text} - 1 - ({self.index})"]

    def gang_loop(self):
        return next((scope for scope in self.chain() if scope.is_gang), None)

    def lacks_gangs(self):
        return self.gang_loop() is None and any(scope.is_redundant for scope in self.chain())

    def is_sure_to_launch(self):
        """The host may run the loops and branches outside a parallel loop, and launch nothing."""
        for scope in reversed(list(self.chain())):
            if scope.may_not_run or (scope.is_parallel and scope.clauses is not None):
                return not scope.may_not_run
        return True

    def separates(self, one, other):
        if one.kind == other.kind != WRITE:
            return True
        if any(access.kind[0] == "reduce" for access in (one, other)):
            return False
        if self.is_redundant:
            return one.gang_loop is other.gang_loop is not None
        own = self.own_subscripts()
        return any(
            a == b and a in own for a, b in zip(one.subscripts, other.subscripts, strict=True)
        )

    def claim(self, variable, subscripts, kind):
        """Records an access from this scope, unless it would race. Returns whether it did."""
        access = Access(tuple(subscripts), kind, self.gang_loop())
        crossed = list(self.chain(variable.home))
        if kind != READ:
            if variable.is_input or (not variable.home and self.lacks_gangs()):
                return False
            # Each gang would change its own copy, in a way that depends on the schedule.
            if variable.home and variable.home.lacks_gangs() and access.gang_loop:
                return False
            is_passed = any(scope.is_routine for scope in crossed)
            if is_passed and (kind[0] == "reduce" or not subscripts):
                return False
        shared = [scope for scope in crossed if scope.is_parallel or scope.is_redundant]
        for scope in shared:
            others = [access, *scope.accesses.get(variable, [])]
            if not all(scope.separates(access, other) for other in others):
                return False
        for scope in shared:
            scope.accesses.setdefault(variable, []).append(access)
        variable.kinds.add(kind)
        variable.is_read |= kind == READ
        return True
