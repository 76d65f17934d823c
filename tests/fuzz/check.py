#!/usr/bin/python3
"""Builds and runs random loop nests, and checks them against their serial form and brute force.

On the emulator, the threads run in both orders, and the compiler's report is checked too: no loop
with a dependence runs in parallel, no inferred section is too narrow, and the independent loops of
affine nests are found. The exit status is 1 after any fault. Brute force also counts reads whose
value cannot matter, which the compiler drops, so about one nest in 7,000 raises a false alarm.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from brute import Trace
from nests import Nest, loops_in
from programs import Program

LEAST_FOUND = 0.95


class Report:
    """What -Minfo says, by line and by nest."""

    def __init__(self, text):
        self.remarks, self.schedules = defaultdict(list), defaultdict(list)
        self.sections = defaultdict(dict)
        number = line = None
        for row in text.splitlines():
            if found := re.fullmatch(r"marked(\d+):", row):
                number = int(found[1])
            elif found := re.match(r" {9} ?(\d+), (.*)", row):
                self.schedules[int(found[1])].append(found[2])
            elif found := re.match(r"(?: *(\d+), | {9})(.*)", row):
                line = int(found[1] or line)
                self.remarks[line].append(found[2])
                if section := re.search(r"implicit \w+\(([abc])[(\[](.*):(.+)[)\]]\) ", found[2]):
                    self.sections[number][section[1]] = section[2] or "0", section[3]

    def says(self, loop, words):
        return any(words in remark for remark in self.remarks[loop.line])

    def is_parallel(self, loop):
        return self.says(loop, "is parallelizable") and not self.says(loop, "dependence")

    def runs_in_parallel(self, loop):
        spread = [" seq" not in schedule for schedule in self.schedules[loop.line]]
        return spread == [True] and self.is_parallel(loop) and not self.says(loop, "distributed")


def check_sections(nest, sizes, trace, report, fortran):
    for name, bounds in report.sections[nest.number].items():
        first, other = (eval(bound, dict(sizes)) for bound in bounds)
        last = other if fortran else first + other - 1
        if any(not first <= index <= last for index in trace.touched[name]):
            yield f"the section of {name} is too narrow"


def check_verdicts(nest, trace, report):
    for loop in loops_in(nest.body):
        # A sum into one element is a reduction, and stores to one element leave a last value.
        reduces = report.says(loop, "is kept in a register") or any(
            report.says(outer, "is kept in a register")
            for outer in loops_in(nest.body)
            if loop in list(loops_in(outer.body))
        )
        clashes = any(place >= 0 for place in trace.clashes[loop.line])
        if report.runs_in_parallel(loop) and not reduces and (loop.line in trace.flows or clashes):
            yield f"the loop at line {loop.line} is wrongly parallel"


def independent_loops(nest, trace):
    """Those with no dependence in the first run, nor with its sizes swapped, shifted or doubled."""
    loops = [loop for loop in loops_in(nest.body) if loop.line in trace.entered]
    first, second = nest.runs[0][:2]
    for n, m in [(second, first), (first + 1, second + 1), (first, first), (2 * first, second)]:
        loops = [loop for loop in loops if loop.counter != "q" and not trace.clashes[loop.line]]
        trace = Trace(nest, n, m, max(n, m) + 1 + n % 2, True) if loops else trace
    return [loop for loop in loops if not trace.clashes[loop.line]]


def check_nest(nest, report, fallbacks, fortran, counts):
    if nest.large:
        return
    traces = [Trace(nest, n, m, ld, apart or fortran) for n, m, ld, apart in nest.runs]
    for run, (trace, (n, m, ld, _)) in enumerate(zip(traces, nest.runs, strict=True)):
        faults = []
        if run == 0:
            faults += check_sections(nest, {"n": n, "m": m, "ld": ld}, trace, report, fortran)
        if not nest.declared and (nest.number, run) not in fallbacks:
            faults += check_verdicts(nest, trace, report)
        yield from (f"nest {nest.number}, run {run}: {fault}" for fault in faults)
    loops = independent_loops(nest, traces[0]) if nest.affine and not nest.declared else []
    found = sum(map(report.is_parallel, loops)) if (nest.number, 0) not in fallbacks else 0
    counts.update({"loops": len(loops), "loops found": found})
    if len(loops) == sum(loop.counter != "q" for loop in loops_in(nest.body)):
        counts.update({"nests": 1, "nests found": found == len(loops)})
        if found < len(loops):
            print(f"nest {nest.number} is independent, and was not found to be")


def fallbacks_in(log):
    found = set()
    for run in log.split("run ")[1:]:
        if "_fallback" in run:
            found.add(tuple(map(int, run.split()[:2])))
    return found


def check_batch(numbers, options, folder, counts):
    fortran = options.language == "fortran"
    nests = [Nest(number) for number in numbers]
    source = folder / ("nests.f90" if fortran else "nests.c")
    source.write_text(Program(nests, fortran).text())
    command = [*options.command, "-w", "-Minfo=accel", source.name, "-o", "nests"]
    built = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if built.returncode:
        yield f"nests {numbers} do not build: {built.stderr[-2000:]}"
        return
    emulated = "-acc=emu" in options.command
    for order in ["forward", "reverse"] if emulated else ["forward"]:
        settings = {"GANGWAY_ACC_EMU_ORDER": order, "GANGWAY_ACC_NOTIFY": "1"}
        ran = subprocess.run(
            ["./nests"], cwd=folder, capture_output=True, text=True, env=os.environ | settings
        )
        if ran.returncode or "launch" not in ran.stderr:
            yield f"nests {numbers}, {order}: {ran.stdout or ran.stderr[-1000:]}"
            return
    report, fallbacks = Report(built.stderr), fallbacks_in(ran.stderr)
    for nest in nests if emulated else []:
        yield from check_nest(nest, report, fallbacks, fortran, counts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the number of the first nest")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--batch", type=int, default=50, help="nests in each program")
    parser.add_argument("--keep", type=Path, help="a folder to leave the last program in")
    parser.add_argument("language", choices=["c", "fortran"])
    parser.add_argument("command", nargs=argparse.REMAINDER, help="the compiler and its flags")
    options = parser.parse_args()
    counts, end = Counter(), options.seed + options.count
    with tempfile.TemporaryDirectory() as temporary:
        for first in range(options.seed, end, options.batch):
            numbers = range(first, min(first + options.batch, end))
            for fault in check_batch(numbers, options, options.keep or Path(temporary), counts):
                print(fault, flush=True)
                counts["faults"] += 1
    print(f"{options.count} nests, {counts['faults']} faults")
    for kind in ["nests", "loops"]:
        print(f"found {counts[kind + ' found']} of {counts[kind]} independent affine {kind}")
    sys.exit(counts["faults"] > 0 or counts["nests found"] < int(LEAST_FOUND * counts["nests"]))


if __name__ == "__main__":
    main()
