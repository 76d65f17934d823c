"""Spellings in C and C++, and the program that runs them."""

from collections.abc import Sequence
from dataclasses import dataclass

from generator.choices import Record

from .nest import ALPHA, ARRAYS, AXES, COUNTERS, Element, Nest
from .spelling import Home, Spelling, holders_of, indented, merged

SUPPORT = """\
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

{constants}
struct grid {{
  int nx, ny, nz;
  double alpha, *a, *b, *c;
}};
struct block {{
  double a{shape}, b{shape}, c{shape};
}};
struct grid grid = {{NX, NY, NZ, ALPHA, NULL, NULL, NULL}};
struct block block;
double static_a{shape}, static_b{shape}, static_c{shape}, *heap_a, *heap_b, *heap_c;
double *rows_a[MY], *rows_b[MY], *rows_c[MY];
int global_nx = NX, global_ny = NY, global_nz = NZ, global_n[3] = {{NX, NY, NZ}}, offloads = 1;
double global_alpha = ALPHA, global_alphas[1] = {{ALPHA}}, global_total;
static inline int get_nx(const struct grid *g) {{ return g->nx; }}
static inline int get_ny(const struct grid *g) {{ return g->ny; }}
static inline int get_nz(const struct grid *g) {{ return g->nz; }}
static inline double get_alpha(const struct grid *g) {{ return g->alpha; }}
#pragma acc routine seq
static double product(double x, double y) {{ return x * y; }}
"""

VIEW = """\
template <typename T> struct View {
  T *data;
  int row, plane;
  T &operator()(long i, long j = 0, long k = 0) const { return data[i + j * row + k * plane]; }
};
"""

DRIVER = """\
enum storage {{ HEAP, STATIC, BLOCK, ROWS }};
static double first[3][ALL], wanted[ALL], wanted_total;
static int skipped;

static void put_on_device(enum storage storage, double *a, double *b, double *c) {{
  if (storage == BLOCK) {{
#pragma acc enter data copyin(block)
  }} else if (storage == ROWS) {{
#pragma acc enter data copyin(rows_a[0:MY][0:MX], rows_b[0:MY][0:MX], rows_c[0:MY][0:MX])
  }} else {{
#pragma acc enter data copyin(a[0:ALL], b[0:ALL], c[0:ALL]) attach({members})
  }}
}}

static void take_off_device(enum storage storage, double *a, double *b, double *c) {{
  if (storage == BLOCK) {{
#pragma acc exit data copyout(block)
  }} else if (storage == ROWS) {{
#pragma acc exit data copyout(rows_a[0:MY][0:MX]) delete(rows_b[0:MY][0:MX], rows_c[0:MY][0:MX])
  }} else {{
#pragma acc exit data detach({members}) copyout(a[0:ALL]) delete(b[0:ALL], c[0:ALL])
  }}
}}

static void check(int seed, double (*run)(void), enum storage storage, int arrays, int sizes) {{
  if (skipped-- > 0)
    return;
  double *homes[4][3] = {{
      {{heap_a, heap_b, heap_c}},
      {{(double *)static_a, (double *)static_b, (double *)static_c}},
      {{(double *)block.a, (double *)block.b, (double *)block.c}},
      {{heap_a, heap_b, heap_c}}}}, **home = homes[storage];
  for (int each = 0; each < 3; each++)
    memcpy(home[each], first[each], sizeof first[each]);
  fprintf(stderr, "spelling %d\\n", seed);
#pragma acc enter data copyin({sizes}) if(sizes)
  if (arrays)
    put_on_device(storage, home[0], home[1], home[2]);
  double total = run();
  if (arrays)
    take_off_device(storage, home[0], home[1], home[2]);
#pragma acc exit data delete({sizes}) if(sizes)
  int agrees = total == wanted_total && !memcmp(home[0], wanted, sizeof wanted);
  fputs(agrees ? "agrees\\n" : "differs\\n", stderr);
}}

static void prepare(void) {{
  heap_a = grid.a = (double *)malloc(sizeof wanted);
  heap_b = grid.b = (double *)malloc(sizeof wanted);
  heap_c = grid.c = (double *)malloc(sizeof wanted);
  for (int j = 0; j < MY; j++)
    rows_a[j] = heap_a + j * MX, rows_b[j] = heap_b + j * MX, rows_c[j] = heap_c + j * MX;
  for (int each = 0; each < 3; each++)
    for (int i = 0; i < ALL; i++)
      first[each][i] = (i * (each + 2) + i / 7) % (11 + each) - 4;
  memcpy(wanted, first[0], sizeof wanted);
  for (int k = {first_k}; k <= NZ; k++)
    for (int j = {first_j}; j <= NY; j++)
      for (int i = 1; i <= NX; i++) {{
        double t = point(wanted, first[1], first[2], i, j, k, MX, MY, ALPHA), total = wanted_total;
        {reduce}
        wanted_total = total;
      }}
}}
"""


class Syntax:
    end = ";"

    def __init__(self, declares_m: bool, directive: str = "") -> None:
        self.header = f"for ({'int ' * declares_m}m = 1; m <= 3; m++)"
        self.directive = [f"#pragma acc {directive}"] * bool(directive)

    def slot(self, index: str) -> str:
        return f"w[{index} - 1]"

    def when(self, condition: str, statement: str) -> str:
        return f"if ({condition}) {statement}"

    def thrice(self, statement: str) -> list[str]:
        return [*self.directive, self.header, "  " + statement]


def flat(subscripts: Sequence[str], lengths: Sequence[str]) -> str:
    text = subscripts[-1]
    for subscript, length in reversed(list(zip(subscripts[:-1], lengths, strict=False))):
        text = f"({text}) * {length} + {subscript}"
    return f"[{text}]"


def reduce(nest: Nest, total: str) -> str:
    return {"": "", "+": f"{total} += t;", "max": f"{total} = fmax({total}, t);"}[nest.reduction]


def temporaries(nest: Nest) -> str:
    return f"double t{', w[3]' * nest.has_scratch};"


def point(nest: Nest, name: str) -> list[str]:
    """The body as a routine of flat arrays."""

    def element(array: str, offsets: Sequence[str]) -> str:
        return array + flat(
            [i + by for i, by in zip(COUNTERS, offsets, strict=False)], ["mx", "my"]
        )

    return [
        f"static double {name}(double *a, const double *b, const double *c, int i, int j, int k,",
        "    int mx, int my, double alpha) {",
        *indented([temporaries(nest), *nest.body(Syntax(True), element, "alpha * t"), "return t;"]),
        "}",
    ]


def scalar_home(where: str, kind: str, names: Sequence[str]) -> Home:
    """For the bounds or the coefficient."""
    table = "n" if kind == "int" else "alphas"
    places = range(len(names))

    def each(form: str) -> list[str]:
        return [form.replace("@", name) for name in names]

    def passed(uses: str, declaration: str, argument: str, holder: str = "") -> Home:
        parameters = dict(zip(names, each(declaration), strict=True))
        arguments = dict(zip(names, each(argument), strict=True))
        return Home(
            each(uses), parameters, arguments, holder=", ".join(each(holder)) * bool(holder)
        )

    def of_grid(uses: str, holder: str = "g[0:1]") -> Home:
        return Home(each(uses), {"g": "struct grid *g"}, {"g": "&grid"}, holder=holder)

    copied = of_grid("@", "")
    copied.prelude = each(f"const {kind} @ = g->@;")
    return {
        "parameters": passed("@", f"{kind} @", "global_@"),
        "constants": Home([name.upper() for name in names]),
        "globals": Home(each("global_@")),
        "elements": Home(
            [f"{table}[{place}]" for place in places],
            {table: f"const {kind} *{table}"},
            {table: f"global_{table}"},
            holder=f"{table}[0:{len(names)}]",
        ),
        "global elements": Home(
            [f"global_{table}[{place}]" for place in places], holder=f"global_{table}"
        ),
        "members": of_grid("g->@"),
        "global members": Home(each("grid.@"), holder="grid"),
        "pointers": passed("*@", f"const {kind} *@", "&global_@", "@[0:1]"),
        "local copies": copied,
        "getters": of_grid("get_@(g)"),
        "references": passed("@", f"const {kind} &@", "global_@"),
        "members of a reference": Home(
            each("sizes.@"),
            {"sizes": "const struct grid &sizes"},
            {"sizes": "grid"},
            holder="sizes",
        ),
        "this": Home(each("own_@"), holder="this[0:1]"),
    }[where]


@dataclass
class Arrays:
    home: Home
    subscripting: str = "flat"  # Or "nested", or "call".
    storage: str = "HEAP"
    section: str = "[0:ALL]"
    is_sized: bool = False  # Its declaration says how large it is.
    is_indirect: bool = False  # It lies behind a pointer that is itself on the device.


def array_home(where: str, nest: Nest) -> Arrays:
    inner = "".join(f"[M{axis.upper()}]" for axis in reversed(AXES[: nest.rank - 1]))
    varying = inner.lower()
    outer = f"M{AXES[nest.rank - 1].upper()}"
    rows = f"[0:{outer}]" + inner.replace("[", "[0:")

    def each(form: str) -> list[str]:
        return [form.replace("@", name) for name in ARRAYS]

    def passed(declaration: str, argument: str) -> Home:
        declarations = dict(zip(ARRAYS, each(declaration), strict=True))
        return Home(each("@"), declarations, dict(zip(ARRAYS, each(argument), strict=True)))

    def of_grid(uses: str, prelude: str = "", holder: str = "") -> Home:
        lines = each(prelude) * bool(prelude)
        return Home(each(uses), {"g": "struct grid *g"}, {"g": "&grid"}, [], lines, holder)

    lengths = Home([], {"mx": "int mx", "my": "int my"}, {"mx": "MX", "my": "MY"})
    sized = merged([lengths, passed(f"double @[{outer}]{varying}", "static_@")])
    sized.uses = each("@")
    embedded = Home(each("all->@"), {"all": "struct block *all"}, {"all": "&block"})
    views = passed("View<double> @", "{heap_@, MX, MX * MY}")
    return {
        "pointers": Arrays(passed("double *@", "heap_@")),
        "restricted pointers": Arrays(passed("double *__restrict @", "heap_@")),
        "array parameters": Arrays(
            passed(f"double @[{outer}]{inner}", "static_@"), "nested", "STATIC", rows
        ),
        "global arrays": Arrays(Home(each("static_@")), "nested", "STATIC", "", is_sized=True),
        "global pointers": Arrays(Home(each("heap_@"))),
        "members": Arrays(of_grid("g->@", holder="g[0:1]"), is_indirect=True),
        "global members": Arrays(Home(each("grid.@"), holder="grid"), is_indirect=True),
        "copies of members": Arrays(of_grid("@", "double *@ = g->@;")),
        "embedded arrays": Arrays(embedded, "nested", "BLOCK", rows),
        "rows": Arrays(passed("double **@", "rows_@"), "nested", "ROWS", rows, is_indirect=True),
        "variable lengths": Arrays(sized, "nested", "STATIC", rows),
        "references": Arrays(
            passed(f"double (&@)[{outer}]{inner}", "static_@"), "nested", "STATIC", "", True
        ),
        "this": Arrays(Home(each("own_@"), holder="this[0:1]"), is_indirect=True),
        "views": Arrays(views, "call", section=".data[0:ALL]"),
    }[where]


class CSpelling(Spelling):
    is_cxx = False
    compiler = "gwcc"
    suffix = ".c"

    def __init__(self, nest: Nest, seed: int, source: int | Record) -> None:
        super().__init__(nest, seed, source)
        scalars = ["parameters", "constants", "globals", "elements", "global elements", "members"]
        scalars += ["global members", "pointers", "local copies", "getters"]
        scalars += ["references", "members of a reference", "this", "this"] * self.is_cxx
        arrays = ["pointers", "restricted pointers", "array parameters", "global arrays"]
        arrays += ["global pointers", "members", "global members", "copies of members"]
        arrays += ["embedded arrays", *["rows"] * (nest.rank == 2)]
        arrays += ["references", "this", "this", "views"] if self.is_cxx else ["variable lengths"]
        self.arrays = array_home(self.pick("arrays", arrays), nest)
        names = [f"n{axis}" for axis in AXES[: nest.rank]]
        self.bounds = scalar_home(self.pick("bounds", scalars), "int", names)
        self.alpha = scalar_home(self.pick("coefficient", scalars), "double", ["alpha"])
        lengths = self.pick("row lengths", ["parameters", "constants", "from the bounds"])
        self.lengths = {
            "parameters": Home(["mx", "my"], {"mx": "int mx", "my": "int my"}),
            "constants": Home(["MX", "MY"]),
            "from the bounds": Home([f"({each} + 2)" for each in [*self.bounds.uses, "0"][:2]]),
        }[lengths]
        self.lengths.arguments = {name: name.upper() for name in self.lengths.parameters}
        totals = ["a local", "a global"] + ["a reference"] * self.is_cxx
        self.total = self.pick("total", totals) if nest.reduction else totals[0]
        self.homes = [self.lengths, self.bounds, self.alpha, self.arrays.home]
        self.is_method = "this[0:1]" in holders_of(self.homes)
        self.write()

    def element(self, shift: str) -> Element:
        def element(array: str, offsets: Sequence[str]) -> str:
            name = self.arrays.home.uses[ARRAYS.index(array)]
            subscripts = [i + shift + by for i, by in zip(COUNTERS, offsets, strict=False)]
            if self.arrays.subscripting == "nested":
                return name + "".join(f"[{each}]" for each in reversed(subscripts))
            if self.arrays.subscripting == "call":
                return f"{name}({', '.join(subscripts)})"
            return name + flat(subscripts, self.lengths.uses)

        return element

    def write(self) -> None:
        nest, arrays, whole = self.nest, self.arrays, merged(self.homes)
        counters = list(COUNTERS[: nest.rank])
        kind = self.pick("counters", ["int", "int", "long", "size_t", "unsigned"])
        is_outside = self.maybe("counters outside")
        loop = self.pick("loop", ["<= n", "< n + 1", "from 0", "from 0", "downwards"])
        step = self.pick("step", ["@++", "++@", "@ += 1"])
        shift = " + 1" * (loop == "from 0")
        bodies = ["inline"] * 3 + ["function of values"]
        bodies += ["routine of arrays"] * (
            arrays.storage != "ROWS" and arrays.subscripting != "call"
        )
        bodies += ["routine"] * (not whole.prelude) + ["lambda"] * self.is_cxx
        body = self.pick("body", bodies)
        is_inline = body in ("inline", "function of values")
        has_outer_temporaries = self.maybe("temporaries outside") and is_inline
        has_m = nest.has_inner_loop or nest.has_scratch
        outside = counters * is_outside
        outside += ["t", *["w"] * nest.has_scratch, *["m"] * has_m] * has_outer_temporaries
        syntax = Syntax(not has_outer_temporaries, "loop seq" * (self.maybe("seq") and is_inline))
        alpha = self.alpha.uses[0]
        scaled = f"product({alpha}, t)" if body == "function of values" else f"{alpha} * t"
        statements = nest.body(syntax, self.element(shift), scaled)
        helper: list[str] = []
        before = [*whole.prelude, *[f"{kind} {', '.join(counters)};"] * is_outside]
        typed = [f"{kind} {each}" for each in counters]
        routine = indented([temporaries(nest), *statements, "return t;"])
        is_declared = self.maybe("routine directive")
        if has_outer_temporaries:
            before += [temporaries(nest), *["int m;"] * has_m]
        elif is_inline:
            statements.insert(0, temporaries(nest))
        elif body == "routine":
            parameters = ", ".join([*whole.parameters.values(), *typed])
            helper = ["#pragma acc routine seq"] * is_declared
            helper += [f"double {self.name}_point({parameters}) {{", *routine, "}"]
            arguments = ", ".join([*whole.parameters, *counters])
            statements = [f"double t = {self.name}_point({arguments});"]
        elif body == "lambda":
            # A copy of an array could not be written.
            capture = "&" if self.maybe("captures references") or arrays.is_sized else "="
            before += [f"auto update = [{capture}]({', '.join(typed)}) {{", *routine, "};"]
            statements = [f"double t = update({', '.join(counters)});"]
        else:
            starts = [f"(double *){each}" for each in arrays.home.uses]
            place = [*[each + shift for each in counters], "0", "0"][:3]
            arguments = ", ".join([*starts, *place, *self.lengths.uses, alpha])
            statements = [f"double t = {'declared_' * is_declared}point({arguments});"]

        # Only the bounds can show how much of a pointer's data to copy, so the host must have them.
        is_inferred = not arrays.is_indirect and not self.bounds.holder and is_inline
        self.needs_holders = arrays.is_indirect
        self.place_data(arrays.is_sized or is_inferred, bool(arrays.home.holder))
        total = "global_total" if self.total == "a global" else "total"
        sections = [each + arrays.section for each in arrays.home.uses]
        # The standard attaches a lambda's pointer only to a structure that is itself present.
        if body == "lambda" and arrays.storage == "BLOCK":
            sections = ["all[0:1]"]
        directives = self.directives(
            sections,
            holders_of(self.homes),
            outside,
            alpha * (self.alpha.uses == ["alpha"] and body in bodies[:4]),
            total,
            not arrays.is_indirect,
        )
        lines = [*statements, *[reduce(nest, total)] * bool(nest.reduction)]
        for counter, bound, directive in zip(
            counters, self.bounds.uses, reversed(directives.loops), strict=True
        ):
            header = {
                "<= n": f"@ = 1; @ <= {bound}; {step}",
                "< n + 1": f"@ = 1; @ < {bound} + 1; {step}",
                "from 0": f"@ = 0; @ < {bound}; {step}",
                "downwards": f"@ = {bound}; @ >= 1; {step.replace('+', '-')}",
            }[loop].replace("@", counter)
            lines = [f"for ({f'{kind} ' * (not is_outside)}{header}) {{", *indented(lines), "}"]
            lines = [f"#pragma acc {directive}"] * bool(directive) + lines
        if directives.construct:
            lines = [f"#pragma acc {directives.construct}", "{", *indented(lines), "}"]
        lines += ["#pragma acc wait"] * directives.waits
        if directives.data:
            lines = [f"#pragma acc {directives.data}", "{", *indented(lines), "}"]

        if self.total == "a reference":
            whole.parameters["total"], whole.arguments["total"] = "double &total", "global_total"
        before.append(f"{'double ' * (self.total == 'a local')}{total} = 0;")
        self.definition = [
            *helper,
            f"double {self.name}({', '.join(whole.parameters.values()) or 'void'}) {{",
            *indented([*before, *lines, f"return {total};"]),
            "}",
        ]
        called = f"{'solver.' * self.is_method}{self.name}({', '.join(whole.arguments.values())})"
        self.call = [f"static double run_{self.name}(void) {{ return {called}; }}"]

    @classmethod
    def program(cls, nest: Nest, spellings: Sequence["CSpelling"]) -> str:
        extents = dict(zip("XYZ", [*nest.extents, 0, 0], strict=False))
        constants = [f"#define N{axis} {extent}" for axis, extent in extents.items()]
        constants += [f"#define M{axis} {n + 2 if n else 1}" for axis, n in extents.items()]
        constants += ["#define ALL (MX * MY * MZ)", f"#define ALPHA {ALPHA}"]
        shape = "".join(f"[M{axis}]" for axis in reversed("XYZ"[: nest.rank]))
        lines = [SUPPORT.format(constants="\n".join(constants), shape=shape), *[VIEW] * cls.is_cxx]
        lines += [*point(nest, "point"), "#pragma acc routine seq", *point(nest, "declared_point")]
        lines += [line for each in spellings if not each.is_method for line in each.definition]
        sizes = "grid, global_n, global_nx, global_ny, global_nz, global_alpha, global_alphas"
        members = "grid.a, grid.b, grid.c"
        if cls.is_cxx:
            lines += [
                "struct Solver {",
                "  int own_nx = NX, own_ny = NY, own_nz = NZ;",
                "  double own_alpha = ALPHA, *own_a, *own_b, *own_c;",
                *indented(line for each in spellings if each.is_method for line in each.definition),
                "} solver;",
            ]
            sizes += ", solver"
            members += ", solver.own_a, solver.own_b, solver.own_c"
        lines += [line for each in spellings for line in each.call]
        lines.append(
            DRIVER.format(
                sizes=sizes,
                members=members,
                first_j=int(nest.rank > 1),
                first_k=int(nest.rank > 2),
                reduce=reduce(nest, "total"),
            )
        )
        lines += ["int main(int count, char **words) {", "  prepare();"]
        lines += [f"  solver.own_{each} = heap_{each};" for each in ARRAYS] * cls.is_cxx
        lines.append("  skipped = count > 1 ? atoi(words[1]) : 0;")
        lines += [
            f"  check({each.seed}, run_{each.name}, {each.arrays.storage}, "
            f"{each.enters_arrays:d}, {each.enters_sizes:d});"
            for each in spellings
        ]
        return "\n".join([*lines, "}", ""])


class CxxSpelling(CSpelling):
    is_cxx = True
    compiler = "gwc++"
    suffix = ".cpp"
