"""Writes a self-checking program of nests, in C or Fortran.

Each nest appears twice, with its directives and without. The program runs both on the same data,
at several sizes. It names each run on standard error, and lists those whose results differ.
"""

from nests import SCALARS, TEMPORARY, If, in_fortran

CENTRE = 1 << 12  # No subscript of a small nest goes this far either way.
SMALL = 2 * CENTRE
LARGE = CENTRE + (1 << 18)
START = [3, 9, 5, 7, 0] + [1] * TEMPORARY  # Of the scalars, and then of t.


def first_value(index):
    return (index * 37 + index // 11) & 255


def starts(nest, apart):
    """Where a, b and c have their element 0 in the one array that holds them."""
    part = LARGE if nest.large else SMALL
    return CENTRE, CENTRE + (part if apart else nest.number % 3), CENTRE + 2 * part


C_HEAD = f"""#include <stdio.h>
#include <string.h>
#define iand(x, y) ((x) & (y))
#define ieor(x, y) ((x) ^ (y))
#define mod(x, y) ((x) % (y))
#define min(x, y) ((x) < (y) ? (x) : (y))
#define max(x, y) ((x) > (y) ? (x) : (y))
typedef void Nest(int, int, int, int *, int *, int *, int *);
static int got[3 * {LARGE}], want[3 * {LARGE}], failures;
static void check(int number, int run, Nest *marked, Nest *plain, int n, int m, int ld, int b,
                  int c, int present) {{
  int size = 3 * (c - {CENTRE}) / 2, s[] = {{{str(START)[1:-1]}}}, r[] = {{{str(START)[1:-1]}}};
  fprintf(stderr, "run %d %d\\n", number, run);
  for (int i = 0; i < size; i++) got[i] = want[i] = (i * 37 + i / 11) & 255;
  plain(n, m, ld, want + {CENTRE}, want + b, want + c, r);
#pragma acc data copy(got[0:size]) if(present)
  marked(n, m, ld, got + {CENTRE}, got + b, got + c, s);
  if (memcmp(got, want, size * sizeof *got) || memcmp(s, r, sizeof s))
    failures++, printf("nest %d differs in run %d\\n", number, run);
}}"""

FORTRAN_HEAD = f"""module nests
implicit none
integer :: got(0:3 * {LARGE}), want(0:3 * {LARGE}), failures = 0
integer :: s0(0:{len(START) - 1}), s1(0:{len(START) - 1}), part
contains
subroutine prepare(number, run, c, present)
  integer :: number, run, c, present, i
  write (0, '(a, i0, 1x, i0)') 'run ', number, run
  flush (0)
  part = (c - {CENTRE}) / 2
  s0 = {START}
  s1 = s0
  do i = 0, 3 * part
    got(i) = iand(i * 37 + i / 11, 255)
    want(i) = got(i)
  end do
  !$acc enter data copyin(got(0:3 * part)) if(present /= 0)
end subroutine
subroutine compare(number, run)
  integer :: number, run
  !$acc exit data copyout(got(0:3 * part))
  if (any(got(:3 * part) /= want(:3 * part)) .or. any(s0 /= s1)) then
    failures = failures + 1
    print '(a, i0, a, i0)', 'nest ', number, ' differs in run ', run
  end if
end subroutine
subroutine check(number, run, marked, plain, n, m, ld, b, c, present)
  integer :: number, run, n, m, ld, b, c, present
  external marked, plain
  call prepare(number, run, c, present)
  call plain(n, m, ld, want(0), want(part), want(2 * part), s0(0))
  call marked(n, m, ld, got(0), got(part), got(2 * part), s1(0))
  call compare(number, run)
end subroutine
subroutine check_shaped(number, run, marked, plain, n, m, ld, b, c, present)
  integer :: number, run, n, m, ld, b, c, present
  external plain
  interface
    subroutine marked(n, m, ld, a, b, c, s)
      integer :: n, m, ld, a(-{CENTRE}:), b(-{CENTRE}:), c(-{CENTRE}:), s(0:*)
    end subroutine
  end interface
  call prepare(number, run, c, present)
  call plain(n, m, ld, want(0), want(part), want(2 * part), s0(0))
  call marked(n, m, ld, got(:part - 1), got(part:2 * part - 1), got(2 * part:3 * part), s1(0))
  call compare(number, run)
end subroutine"""


class Program:
    def __init__(self, nests, fortran):
        self.fortran = fortran
        self.lines = self.pick(C_HEAD, FORTRAN_HEAD).splitlines()
        for nest in nests:
            self.add_routine(nest, "plain")
            self.add_routine(nest, "marked")
        self.lines += self.pick(["int main(void) {"], ["end module", "use nests"])
        for nest in nests:
            self.add_runs(nest)
        self.lines += self.pick(["return failures != 0; }"], ["if (failures /= 0) stop 1", "end"])

    def pick(self, c, fortran):
        return fortran if self.fortran else c

    def add(self, c, fortran=None):
        self.lines.append(self.pick(c, in_fortran(c if fortran is None else fortran)))

    def add_directive(self, text):
        self.add(f"#pragma acc {text}", f"!$acc {text}")

    def add_body(self, body, marked):
        for node in body:
            if isinstance(node, str):
                self.add(node + ";", node)
                continue
            if isinstance(node, If):
                self.add(f"if ({node.condition}) {{", f"if ({node.condition}) then")
            else:
                if marked and node.clauses is not None:
                    self.add_directive("loop " + node.clauses)
                name, step = node.counter, node.step
                test = "<=" if step > 0 else ">="
                self.add(
                    f"for ({name} = {node.first}; {name} {test} {node.last}; {name} += {step}) {{",
                    f"do {name} = {node.first}, {node.last}, {step}",
                )
                node.line = len(self.lines)
            self.add_body(node.body, marked)
            self.add("}", "end if" if isinstance(node, If) else "end do")

    def add_routine(self, nest, kind):
        marked, name, names = kind == "marked", f"{kind}{nest.number}", ", ".join(nest.names())
        self.add(
            f"static void {name}(int n, int m, int ld, int *a, int *b, int *c, int *s) {{",
            f"subroutine {name}(n, m, ld, a, b, c, s)",
        )
        shape = f"(-{CENTRE}:{'' if marked and nest.has_descriptors else '*'})"
        self.add(
            f"int {names}, t[{TEMPORARY}];",
            f"integer :: n, m, ld, s(0:*), {names}, t(0:{TEMPORARY - 1})",
        )
        self.add("", f"integer, dimension{shape} :: a, b, c")
        variables = SCALARS + [f"t[{n}]" for n in range(TEMPORARY)]
        self.add_body([f"{each} = s[{n}]" for n, each in enumerate(variables)], False)
        if marked:
            self.add_directive(f"{nest.construct} {nest.clauses}")
            self.add("{", "")
        self.add_body(nest.body, marked)
        if marked:
            self.add("}", f"!$acc end {nest.construct}")
        kept = variables if nest.keeps_temporary else SCALARS
        self.add_body([f"s[{n}] = {each}" for n, each in enumerate(kept)], False)
        self.add("}", "end subroutine")

    def add_runs(self, nest):
        number = nest.number
        for run, (n, m, ld, apart) in enumerate(nest.runs):
            _, b, c = starts(nest, apart)
            # Most runs leave it to the compiler to find what must be copied.
            present = int(nest.indirect or run == 3)
            arguments = f"({number}, {run}, marked{number}, plain{number}, {n}, {m}, {ld}, {b}, {c}"
            check = "check_shaped" if nest.has_descriptors else "check"
            self.add(f"check{arguments}, {present});", f"call {check}{arguments}, {present})")

    def text(self):
        return "\n".join(self.lines) + "\n"
