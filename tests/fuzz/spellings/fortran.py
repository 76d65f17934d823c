"""Spellings in Fortran, and the program that runs them."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from generator.choices import Record

from .nest import ALPHA, ARRAYS, AXES, COUNTERS, Element, Nest
from .spelling import Home, Spelling, holders_of, indented, merged

STORAGES = {
    "static": "static_@",
    "allocatable": "heap_@",
    "pointer": "pointer_@",
    "component": "grid%@",
    "element": "grids(2)%@",
    "common": "common_@",
}

SUPPORT = """\
module storage
  implicit none
  integer, parameter :: fixed_nx = {nx}, fixed_ny = {ny}, fixed_nz = {nz}, all = {all}
  real(8), parameter :: fixed_alpha = {alpha}
  type grid_type
    integer :: nx = fixed_nx, ny = fixed_ny, nz = fixed_nz, n(3) = [fixed_nx, fixed_ny, fixed_nz]
    real(8) :: alpha = fixed_alpha, alphas(1) = fixed_alpha
    real(8), allocatable, dimension({deferred}) :: a, b, c
  end type
  type(grid_type), target :: grid, grids(2)
  real(8), dimension({shape}) :: static_a, static_b, static_c, common_a, common_b, common_c
  real(8), allocatable, dimension({deferred}) :: heap_a, heap_b, heap_c
  real(8), pointer, dimension({deferred}) :: pointer_a, pointer_b, pointer_c
  integer, target :: module_nx = fixed_nx, module_ny = fixed_ny, module_nz = fixed_nz
  integer :: module_n(3) = [fixed_nx, fixed_ny, fixed_nz], common_nx, common_ny, common_nz
  real(8), target :: module_alpha = fixed_alpha
  real(8) :: module_alphas(1) = fixed_alpha, common_alpha, module_total
  integer, pointer :: pointer_nx, pointer_ny, pointer_nz
  real(8), pointer :: pointer_alpha
  logical :: offloads = .true.
  common /fields/ common_a, common_b, common_c
  common /sizes/ common_alpha, common_nx, common_ny, common_nz
contains
  elemental real(8) function times(x, y)
    !$acc routine seq
    real(8), intent(in) :: x, y
    times = x * y
  end function
"""

SIZES = (
    "grid, grids, module_n, module_nx, module_ny, module_nz, module_alpha, module_alphas, "
    "common_alpha, common_nx, common_ny, common_nz"
)

DRIVER = """\
module driver
  use storage
  implicit none
  real(8) :: first(all, 3), wanted(all), wanted_total = 0
  integer :: skipped = 0
contains
  subroutine fill(a, b, c)
    real(8) :: a(all), b(all), c(all)
    a = first(:, 1); b = first(:, 2); c = first(:, 3)
  end subroutine
  logical function is_wanted(a)
    real(8) :: a(all)
    is_wanted = .not. any(a /= wanted)
  end function
  subroutine check(seed, run, home, arrays, sizes)
    integer :: seed, home
    logical :: arrays, sizes, agrees
    external run
    skipped = skipped - 1
    if (skipped >= 0) return
    write (0, '(a, i0)') 'spelling ', seed
    flush (0)
    !$acc enter data copyin({sizes}) if(sizes)
    select case (home)
{cases}
    end select
    !$acc exit data delete({sizes}) if(sizes)
    write (0, '(a)') trim(merge('agrees ', 'differs', agrees .and. module_total == wanted_total))
    flush (0)
  end subroutine
  subroutine prepare
    character(12) :: word
    integer :: each, i, j, k
    real(8) :: t, total
    call get_command_argument(1, word)
    if (word /= '') read (word, *) skipped
{allocations}
    pointer_nx => module_nx; pointer_ny => module_ny; pointer_nz => module_nz
    pointer_alpha => module_alpha
    common_nx = fixed_nx; common_ny = fixed_ny; common_nz = fixed_nz; common_alpha = fixed_alpha
    do each = 1, 3
      do i = 1, all
        first(i, each) = mod(i * (each + 1) + i / 7, 10 + each) - 4
      end do
    end do
    wanted = first(:, 1)
    total = 0
    do k = 1, max(fixed_nz, 1)
      do j = 1, max(fixed_ny, 1)
        do i = 1, fixed_nx
          t = point(wanted, first(1, 2), first(1, 3), {arguments}, fixed_alpha)
          {reduce}
        end do
      end do
    end do
    wanted_total = total
  end subroutine
end module
"""

CASE = """\
    case ({number})
      call fill({a}, {b}, {c})
      !$acc enter data copyin({a}, {b}, {c}) if(arrays)
      call run
      !$acc exit data copyout({a}) delete({b}, {c}) if(arrays)
      agrees = is_wanted({a})"""


class Syntax:
    end = ""

    def __init__(self, directive: str = "") -> None:
        self.directive = [f"!$acc {directive}"] * bool(directive)

    def slot(self, index: str) -> str:
        return f"w({index})"

    def when(self, condition: str, statement: str) -> str:
        return f"if ({condition}) {statement}"

    def thrice(self, statement: str) -> list[str]:
        return [*self.directive, "do m = 1, 3", "  " + statement, "end do"]


def elements_of(names: Sequence[str], shift: str = "") -> Element:
    def element(array: str, offsets: Sequence[str]) -> str:
        subscripts = [i + shift + by for i, by in zip(COUNTERS, offsets, strict=False)]
        return f"{names[ARRAYS.index(array)]}({', '.join(subscripts)})"

    return element


def reduce(nest: Nest, total: str) -> str:
    forms = {"": "", "+": f"{total} = {total} + t", "max": f"{total} = max({total}, t)"}
    return forms[nest.reduction]


def temporaries(nest: Nest) -> list[str]:
    return [f"real(8) :: t{', w(3)' * nest.has_scratch}", "integer :: m"]


def function(name: str, parameters: dict[str, str], body: list[str], declared: bool) -> list[str]:
    return [
        f"function {name}({', '.join(parameters)}) result(t)",
        *indented([*["!$acc routine seq"] * declared, *parameters.values(), *body]),
        "end function",
    ]


def point(nest: Nest, name: str, is_explicit: bool) -> list[str]:
    """The body as a routine of arrays."""
    bounds = [f"n{axis}" for axis in AXES[: nest.rank]]
    shape = ", ".join(f"0:{f'{each} + 1' * is_explicit}" for each in bounds)
    integers = {each: f"integer :: {each}" for each in [*COUNTERS[: nest.rank], *bounds]}
    parameters = {each: f"real(8) :: {each}({shape})" for each in ARRAYS} | integers
    parameters["alpha"] = "real(8) :: alpha"
    body = [*temporaries(nest), *nest.body(Syntax(), elements_of(ARRAYS), "alpha * t")]
    lines = function(name, parameters, body, True)
    return [*lines[:2], *lines[5 : 5 + len(integers)], *lines[2:5], *lines[5 + len(integers) :]]


def of_grid(uses: list[str], holder: str = "g", is_class: bool = False) -> Home:
    declaration = f"{'class' if is_class else 'type'}(grid_type), target :: g"
    return Home(uses, {"g": declaration}, {"g": "grid"}, holder=holder)


def scalar_home(where: str, kind: str, names: Sequence[str]) -> Home:
    """For the bounds or the coefficient."""
    table = "n" if kind == "integer" else "alphas"
    elements = [f"{table}({place + 1})" for place in range(len(names))]

    def each(form: str) -> list[str]:
        return [form.replace("@", name) for name in names]

    def passed(attributes: str) -> Home:
        parameters = dict(zip(names, each(f"{kind}{attributes} :: @"), strict=True))
        return Home(each("@"), parameters, dict(zip(names, each("module_@"), strict=True)))

    copied = of_grid(each("@"), "")
    copied.locals, copied.prelude = each(f"{kind} :: @"), each("@ = g%@")
    associated = of_grid(each("@"), "")
    associated.prelude = [f"associate ({', '.join(each('@ => g%@'))})"]
    return {
        "dummies": passed(""),
        "intent(in) dummies": passed(", intent(in)"),
        "values": passed(", value"),
        "parameters": Home(each("fixed_@")),
        "module": Home(each("module_@")),
        "common": Home(each("common_@")),
        "pointers": Home(each("pointer_@"), holder=", ".join(each("pointer_@"))),
        "elements": Home(
            elements,
            {table: f"{kind}, intent(in) :: {table}({len(names)})"},
            {table: f"module_{table}"},
            holder=table,
        ),
        "module elements": Home([f"module_{each}" for each in elements], holder=f"module_{table}"),
        "components": of_grid(each("g%@")),
        "elements of components": of_grid([f"g%{each}" for each in elements]),
        "module components": Home(each("grid%@"), holder="grid"),
        "local copies": copied,
        "associate names": associated,
    }[where]


@dataclass
class Arrays:
    home: Home
    storage: str
    section: str = ""
    holder: str = ""  # The structure that they are components of.


def array_home(where: str, nest: Nest, bounds: Sequence[str]) -> Arrays:
    explicit = [f"0:{each} + 1" for each in bounds]
    assumed = ", ".join(["0:"] * nest.rank)
    deferred = ", ".join(":" * nest.rank)

    def each(form: str) -> list[str]:
        return [form.replace("@", name) for name in ARRAYS]

    def passed(attributes: str, shape: str, storage: str = "static", section: str = "") -> Arrays:
        parameters = dict(zip(ARRAYS, each(f"real(8){attributes} :: @({shape})"), strict=True))
        arguments = dict(zip(ARRAYS, each(STORAGES[storage]), strict=True))
        return Arrays(Home(each("@"), parameters, arguments), storage, section)

    def in_module(storage: str, holder: str = "") -> Arrays:
        return Arrays(Home(each(STORAGES[storage])), storage, holder=holder)

    associated = of_grid(each("@"), "")
    associated.prelude = [f"associate ({', '.join(each('@ => g%@'))})"]
    pointed = of_grid(each("@"), "")
    pointed.locals = [f"real(8), pointer, dimension({deferred}) :: a, b, c"]
    pointed.prelude = each("@ => g%@")
    indexed = Home(each("grids(level)%@"), {"level": "integer :: level"}, {"level": "2"})
    return {
        "explicit shape": passed("", ", ".join(explicit)),
        "assumed shape": passed("", assumed),
        "contiguous": passed(", contiguous", assumed),
        "targets": passed(", target", assumed, "pointer"),
        "assumed size": passed(
            "", ", ".join([*explicit[:-1], "0:*"]), section=f"({', '.join(explicit)})"
        ),
        "allocatable dummies": passed(", allocatable", deferred, "allocatable"),
        "pointer dummies": passed(", pointer", deferred, "pointer"),
        "module": in_module("static"),
        "module allocatables": in_module("allocatable"),
        "module pointers": in_module("pointer"),
        "common": in_module("common"),
        "components": Arrays(of_grid(each("g%@"), ""), "component", holder="g"),
        "components of a class": Arrays(of_grid(each("g%@"), "", True), "component", holder="g"),
        "module components": in_module("component", "grid"),
        "components of an element": Arrays(indexed, "element", holder="grids"),
        "associate names": Arrays(associated, "component"),
        "local pointers": Arrays(pointed, "component"),
    }[where]


def folded(line: str) -> list[str]:
    """Free form has 132 columns."""
    is_directive = line.lstrip().startswith("!$acc")
    indent = line[: len(line) - len(line.lstrip())] + ("!$acc& " if is_directive else "    ")
    parts = textwrap.wrap(line, 120, subsequent_indent=indent, break_on_hyphens=False)
    return [each + " &" for each in parts[:-1]] + parts[-1:]


class FortranSpelling(Spelling):
    compiler = "gwfortran"
    suffix = ".f90"

    def __init__(self, nest: Nest, seed: int, source: int | Record) -> None:
        super().__init__(nest, seed, source)
        scalars = ["dummies", "intent(in) dummies", "values", "parameters", "module", "common"]
        scalars += ["pointers", "elements", "module elements", "components"]
        scalars += ["elements of components", "module components", "local copies"]
        scalars += ["associate names"]
        arrays = ["explicit shape", "assumed shape", "contiguous", "targets", "assumed size"]
        arrays += ["allocatable dummies", "pointer dummies", "module", "module allocatables"]
        arrays += ["module pointers", "common", "components", "components of a class"]
        arrays += ["module components", "components of an element", "associate names"]
        arrays += ["local pointers"]
        self.where = self.pick("arrays", arrays)
        inquiries = ["size", "ubound"] * (self.where != "assumed size")
        bounds = self.pick("bounds", scalars + inquiries)
        names = [f"n{axis}" for axis in AXES[: nest.rank]]
        self.bounds = Home([]) if bounds in inquiries else scalar_home(bounds, "integer", names)
        self.alpha = scalar_home(self.pick("coefficient", scalars), "real(8)", ["alpha"])
        self.extents = Home([f"m{axis}" for axis in AXES[: nest.rank]])
        if not self.maybe("own extents") and self.bounds.uses and not self.bounds.prelude:
            self.extents = Home(self.bounds.uses)
        elif self.where in ("explicit shape", "assumed size"):
            for own, name in zip(self.extents.uses, names, strict=True):
                self.extents.parameters[own] = f"integer :: {own}"
                self.extents.arguments[own] = f"fixed_{name}"
        self.arrays = array_home(self.where, nest, self.extents.uses)
        if bounds in inquiries:
            array, less = self.arrays.home.uses[0], 2 if bounds == "size" else 1
            self.bounds.uses = [f"{bounds}({array}, {n + 1}) - {less}" for n in range(nest.rank)]
        self.total = "a local"
        if nest.reduction:
            self.total = self.pick("total", ["a local", "a dummy", "in a module"])
        self.homes = [self.extents, self.bounds, self.alpha, self.arrays.home]
        self.write()

    def write(self) -> None:
        nest, arrays, whole = self.nest, self.arrays, merged(self.homes)
        counters = list(COUNTERS[: nest.rank])
        kind = self.pick("counters", ["integer", "integer", "integer(8)"])
        bodies = ["inline"] * 3 + ["function of values"]
        bodies += ["routine of arrays"] * (kind == "integer")
        bodies += ["routine", "internal procedure"] * (not whole.prelude)
        body = self.pick("body", bodies)
        is_inline = body in ("inline", "function of values")
        loops = ["do", "do", "from 0", "labelled", "downwards"]
        loop = self.pick("loop", loops + ["concurrent"] * (is_inline and not nest.reduction))
        shift = " + 1" * (loop == "from 0")
        syntax = Syntax("loop seq" * (self.maybe("seq") and is_inline))
        alpha = self.alpha.uses[0]
        scaled = f"times({alpha}, t)" if body == "function of values" else f"{alpha} * t"
        statements = nest.body(syntax, elements_of(arrays.home.uses, shift), scaled)
        typed = {each: f"{kind} :: {each}" for each in counters}
        routine = [*temporaries(nest), *statements]
        is_declared = self.maybe("routine directive")
        helper: list[str] = []
        internal: list[str] = []
        if body == "routine":
            helper = function(f"{self.name}_point", whole.parameters | typed, routine, is_declared)
            statements = [f"t = {self.name}_point({', '.join([*whole.parameters, *counters])})"]
        elif body == "internal procedure":
            internal = ["contains", *indented(function("update", typed, routine, is_declared))]
            statements = [f"t = update({', '.join(counters)})"]
        elif body == "routine of arrays":
            is_explicit = (
                self.maybe("explicit shape in the routine") or self.where == "assumed size"
            )
            # Fortran would copy an array that may not be contiguous, for each call.
            is_explicit &= not re.search("pointer|assumed shape|targets|associate", self.where)
            place = [each + shift for each in counters]
            arguments = ", ".join([*arrays.home.uses, *place, *self.bounds.uses, alpha])
            statements = [f"t = {'' if is_explicit else 'shaped_'}point({arguments})"]

        # A routine finds the components through the device's copy of their structure.
        self.needs_holders = bool(arrays.holder) and body in ("routine", "internal procedure")
        is_named = body not in ("routine", "internal procedure") or arrays.storage == "static"
        self.place_data(is_named and self.where != "assumed size", self.needs_holders)
        holders = holders_of([*self.homes, Home([], holder=arrays.holder * self.needs_holders)])
        total = "module_total" if self.total == "in a module" else "total"
        has_m = nest.has_inner_loop or nest.has_scratch
        private = ["t", *(["w"] * nest.has_scratch + ["m"] * has_m) * is_inline]
        directives = self.directives(
            [each + arrays.section for each in arrays.home.uses],
            holders,
            [] if loop == "concurrent" else counters + private,
            alpha * (alpha == "alpha" and is_inline and not self.alpha.prelude),
            total,
            not self.needs_holders,
            loop == "concurrent",
        )
        lines = [*statements, *[reduce(nest, total)] * bool(nest.reduction)]
        if loop == "concurrent":
            ranges = [f"{i} = 1:{n}" for i, n in zip(counters, self.bounds.uses, strict=True)]
            header = f"do concurrent ({', '.join(reversed(ranges))}) local({', '.join(private)})"
            lines = [f"!$acc {directives.loops[0]}"] * bool(directives.loops[0]) + [
                header,
                *indented(lines),
                "end do",
            ]
        else:
            lines = self.loops(lines, loop, directives.loops)
        if directives.construct:
            end = directives.construct.split()[0]
            lines = [f"!$acc {directives.construct}", *lines, f"!$acc end {end}"]
        lines += ["!$acc wait"] * directives.waits
        if directives.data:
            lines = [f"!$acc {directives.data}", *lines, "!$acc end data"]

        if self.total == "a dummy":
            whole.parameters["total"], whole.arguments["total"] = "real(8) :: total", "module_total"
        declarations = [*whole.parameters.values(), *whole.locals, *typed.values()]
        declarations += [*temporaries(nest), *["real(8) :: total"] * (self.total == "a local")]
        ends = ["end associate" for each in whole.prelude if each.startswith("associate")]
        ends += ["module_total = total"] * (self.total == "a local")
        self.definition = [
            *helper,
            f"subroutine {self.name}({', '.join(whole.parameters)})",
            *indented([*declarations, *whole.prelude, f"{total} = 0", *lines, *ends]),
            *internal,
            "end subroutine",
        ]
        self.call = [
            f"subroutine run_{self.name}",
            f"  call {self.name}({', '.join(whole.arguments.values())})",
            "end subroutine",
        ]

    def loops(self, lines: list[str], loop: str, directives: list[str]) -> list[str]:
        for level, (bound, directive) in enumerate(
            zip(self.bounds.uses, reversed(directives), strict=True)
        ):
            span = {"from 0": f"0, {bound} - 1", "downwards": f"{bound}, 1, -1"}
            label = f"{level + 1}0 " * (loop == "labelled")
            lines = [
                *[f"!$acc {directive}"] * bool(directive),
                f"do {label}{COUNTERS[level]} = {span.get(loop, f'1, {bound}')}",
                *indented(lines),
                f"{label}continue" if label else "end do",
            ]
        return lines

    @classmethod
    def program(cls, nest: Nest, spellings: Sequence["FortranSpelling"]) -> str:
        extents = dict(zip(["nx", "ny", "nz"], [*nest.extents, 0, 0], strict=False))
        shape = ", ".join(f"0:{each + 1}" for each in nest.extents)
        count = " * ".join(str(each + 2) for each in nest.extents)
        deferred = ", ".join(":" * nest.rank)
        lines = [SUPPORT.format(alpha=ALPHA, all=count, shape=shape, deferred=deferred, **extents)]
        lines += indented([*point(nest, "point", True), *point(nest, "shaped_point", False)])
        lines += indented(line for each in spellings for line in each.definition + each.call)
        cases = [
            CASE.format(number=number, **{each: form.replace("@", each) for each in ARRAYS})
            for number, form in enumerate(STORAGES.values())
        ]
        allocations = [
            f"    allocate({STORAGES[storage].replace('@', each)}({shape}))"
            for storage in ["allocatable", "pointer", "component", "element"]
            for each in ARRAYS
        ]
        arguments = [*COUNTERS[: nest.rank], *(f"fixed_n{axis}" for axis in AXES[: nest.rank])]
        lines += [
            "end module",
            DRIVER.format(
                sizes=SIZES,
                cases="\n".join(cases),
                allocations="\n".join(allocations),
                arguments=", ".join(arguments),
                reduce=reduce(nest, "total"),
            ),
            "program main",
            "  use driver",
            "  call prepare",
        ]
        lines += [
            f"  call check({each.seed}, run_{each.name}, "
            f"{list(STORAGES).index(each.arrays.storage)}, "
            f".{each.enters_arrays}., .{each.enters_sizes}.)"
            for each in spellings
        ]
        text = "\n".join([*lines, "end program"])
        return "".join(f"{part}\n" for line in text.splitlines() for part in folded(line))
