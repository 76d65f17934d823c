"""CUDA Fortran kernels whose threads meet at barriers: shared memory, warps and atomics.

Thread t of block b has the values V and W. In the serial form these are arrays, and each stretch of
code between barriers is a loop over t.
"""

import re

from .languages import WIDE, Source


def either(device, serial):
    return ["#ifdef _CUDA", *device, "#else", *serial, "#endif"]


class Kernel:
    def __init__(self, choices):
        self.choices, self.source, self.type = choices, Source(), choices.pick(WIDE)
        self.block = choices.pick(
            [(32, 1), (64, 1), (7, 1), (1, 1), (33, 3), (8, 8), (16, 6), (256, 1)]
        )
        self.grid = choices.pick([(2, 1), (1, 1), (3, 2), (5, 1)])
        self.threads = self.block[0] * self.block[1]
        self.device, self.serial, self.depth = [], [], 0

    def each(self, *lines):
        self.device += [line.replace("V", "v").replace("W", "w") for line in lines]
        self.serial += [
            "do t = 0, nt - 1",
            *(re.sub("[VW]", lambda m: m[0].lower() + "(t)", line) for line in lines),
            "end do",
        ]

    def both(self, line):
        self.device.append(line)
        self.serial.append(line)

    def apart(self, device, *serial):
        self.device.append(device.replace("V", "v").replace("W", "w"))
        saved, self.device = self.device, []
        self.each(*serial)
        self.device = saved

    def barrier(self):
        self.device.append("call syncthreads()")

    def mix(self, term):
        return f"V = iand(V * 3 + {term}, 127)"

    def exchange(self):
        other = self.choices.pick(
            ["nt - 1 - t", "mod(t + 1, nt)", "mod(t * 7 + b, nt)", "mod(V, nt)"]
        )
        self.each("s(t) = V")
        self.barrier()
        self.each(self.mix(f"int(s({other}))"))
        self.barrier()

    def tree(self):
        self.each("s(t) = V")
        self.both(f"h = {2 ** self.threads.bit_length() // 2}")
        self.both("do while (h > 0)")
        self.barrier()
        joined = self.choices.pick(["s(t) + s(t + h)", "max(s(t), s(t + h))"])
        self.each(f"if (t < h .and. t + h < nt) s(t) = {joined}")
        self.both("h = h / 2")
        self.both("end do")
        self.barrier()
        self.each(self.mix("int(s(0)) + t"))
        self.barrier()

    def atomics(self):
        function = self.choices.pick(["Add", "Sub", "Max", "Min", "And", "Or", "Xor"])
        spelt = {"Add": "{} + V", "Sub": "{} - V", "And": "iand({}, V)", "Or": "ior({}, V)"}
        spelt |= {"Xor": "ieor({}, V)", "Max": "max({}, V)", "Min": "min({}, V)"}
        cell = f"cells(mod(V + t, {self.choices.pick([1, 3, 5])}))"
        self.each("if (t == 0) cells = 77")
        self.barrier()
        self.apart(f"W = atomic{function}({cell}, V)", f"{cell} = {spelt[function].format(cell)}")
        self.barrier()
        self.each(self.mix("cells(mod(t, 5))"))
        self.barrier()

    def total(self):
        cell, value = (
            "totals(mod(V + b, 4))",
            f"{'int' if self.type.is_integer else 'real'}(V, {self.type.key[1]})",
        )
        self.apart(f"old = atomicAdd({cell}, {value})", f"{cell} = {cell} + {value}")

    def vote(self):
        self.apart("W = syncthreads_count(merge(1, 0, V > 60))", "W = count(v > 60)")
        self.each(self.mix("W"))

    def warp(self):
        n, lane = self.choices.pick([1, 3, 16]), "mod(t, 32)"
        call, source = self.choices.pick(
            [
                (f"__shfl_xor(V, {n})", f"ieor(t, {n})"),
                (f"__shfl(V, {n})", f"t - {lane} + {n - 1}"),
                (f"__shfl_down(V, {n})", f"merge(t + {n}, t, {lane} + {n} < 32)"),
                (f"__shfl_up(V, {n})", f"merge(t - {n}, t, {lane} >= {n})"),
            ]
        )
        self.apart(f"W = {call}", f"W = v({source})")
        self.each(self.mix("W"))

    def call(self):
        name, type = f"@part{len(self.source.procedures)}", self.type.fortran
        shape = self.choices.pick(["0:", "0:n - 1"])
        self.source.procedures += either(
            [f"attributes(device) integer function {name}(x, n, k)"],
            [f"integer function {name}(x, n, k)"],
        )
        self.source.procedures += ["integer, value :: n, k", f"{type} :: x({shape})"]
        self.source.procedures += [f"{name} = int(x(mod(k, n))) + size(x)", "end function"]
        is_shared = self.choices.chance(0.5)
        if is_shared:
            self.each("s(t) = V")
            self.barrier()
        self.each(self.mix(f"{name}({'s(0:nt - 1)' if is_shared else 'a(:, b)'}, nt, V)"))
        self.barrier()

    def control(self):
        """The same for all the threads of a block."""
        self.depth += 1
        is_loop = self.choices.chance(0.5)
        self.both(f"do k{self.depth} = 1, mod(b, 3) + 1" if is_loop else "if (mod(b, 2) == 0) then")
        self.phases(2)
        self.both("end do" if is_loop else "end if")
        self.depth -= 1

    def phases(self, most):
        for _ in self.choices.many(1, most):
            self.choices.weighted(
                {
                    self.exchange: 3,
                    self.tree: 2,
                    self.atomics: 2,
                    self.total: 1,
                    self.vote: 1,
                    self.call: 1,
                }
                | {self.warp: 3 * (self.threads % 32 == 0), self.control: 2 * (self.depth < 2)}
            )()

    def program(self):
        choices, source, type, key = self.choices, self.source, self.type.fortran, self.type.key
        self.each("V = int(a(t, b))")
        self.phases(3)
        self.each("a(t, b) = V")
        shape = choices.pick(["0:nt - 1, 0:nb - 1", "0:, 0:"])
        shared = choices.pick([f"0:{self.threads - 1}", "0:nt - 1", "0:*"])
        head = ["integer, value :: nt, nb", f"{type} :: a({shape}), totals(0:3), old"]
        head += ["integer :: t, b, h, k1, k2"]
        device = ["attributes(global) subroutine @kernel(a, totals, nt, nb)", *head]
        device += [
            f"{type}, shared :: s({shared})",
            "integer, shared :: cells(0:4)",
            "integer :: v, w",
        ]
        device += ["t = threadIdx%x - 1 + (threadIdx%y - 1) * blockDim%x"]
        device += [
            "b = blockIdx%x - 1 + (blockIdx%y - 1) * gridDim%x",
            *self.device,
            "end subroutine",
        ]
        serial = ["subroutine @kernel(a, totals, nt, nb)", *head, f"{type} :: s(0:nt - 1)"]
        serial += [
            "integer :: cells(0:4), v(0:nt - 1), w(0:nt - 1)",
            "do b = 0, nb - 1",
            *self.serial,
        ]
        source.procedures += either(device, [*serial, "end do", "end subroutine"])
        count, blocks = self.threads, self.grid[0] * self.grid[1]
        launch = "dim3({}, {}, 1), dim3({}, {}, 1), {}".format(*self.grid, *self.block, 8 * count)
        arguments = f"(a_d, totals_d, opaque({count}), opaque({blocks}))"
        source.entry += [f"{type} :: a({count}, {blocks}), totals(4), totals_d(4)"]
        source.entry += [
            f"{type}, allocatable :: a_d(:, :)",
            "!@cuf attributes(device) :: a_d, totals_d",
        ]
        source.entry += [f"call fill_{key}(a, size(a), 1)", f"allocate(a_d({count}, {blocks}))"]
        source.entry += ["a_d = a", "totals_d = 1"]
        source.entry += either(
            [f"call @kernel<<<{launch}>>>{arguments}"], [f"call @kernel{arguments}"]
        )
        source.entry += [
            "a = a_d",
            "totals = totals_d",
            f"call show_{key}(a, size(a))",
            f"call show_{key}(totals, 4)",
        ]
        return source


def generate(choices, _):
    return Kernel(choices).program()
