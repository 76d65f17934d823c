#!/usr/bin/python3
"""Rewrites loop nests in the ways that public codes do, and runs them on the emulator.

Each seed is one spelling. It must give the serial answer, and its busiest thread must make at most
twice the loads and stores of the plain spelling's. A hundred seeds in a row share a nest, a
language and a program. A fault makes the exit status 1.
"""

import argparse
import itertools
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from differ import seed_range
from generator.choices import Record
from spellings.c import CSpelling, CxxSpelling
from spellings.fortran import FortranSpelling
from spellings.nest import FORTRAN_POINTS, POINTS, nest_of

BLOCK = 100
PLAIN = -1  # The seed that stands for the plain spelling.
MOST_TIMES_THE_WORK = 2
SECONDS = 600

AnySpelling = CSpelling | FortranSpelling
LANGUAGES: list[type[AnySpelling]] = [CSpelling, CxxSpelling, FortranSpelling]


@dataclass
class Outcome:
    fault: str = ""
    work: int = 0  # Of the busiest thread, summed over the kernels.


def spelling_of(seed: int) -> AnySpelling:
    block = seed // BLOCK
    language = LANGUAGES[block % len(LANGUAGES)]
    points = FORTRAN_POINTS if language is FortranSpelling else POINTS
    return language(nest_of(block, points), seed, seed)


def program_of(spellings: Sequence[AnySpelling]) -> str:
    return type(spellings[0]).program(spellings[0].nest, spellings)  # type: ignore[arg-type]


def with_plain(spellings: Sequence[AnySpelling]) -> list[AnySpelling]:
    return [type(spellings[0])(spellings[0].nest, PLAIN, Record()), *spellings]


def execute(command: list[str], folder: str, **variables: str) -> tuple[int, str]:
    done = subprocess.run(
        ["timeout", "--verbose", str(SECONDS), *command],
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="latin-1",
        check=False,
    )
    return done.returncode, done.stdout


def outcome_of(report: str) -> Outcome:
    """From what the program and the emulator print while one spelling runs."""
    work = sum(map(int, re.findall(r"^work .* busiest=(\d+)$", report, re.MULTILINE)))
    messages = [line for line in report.splitlines() if not line.startswith("work ")]
    if messages == ["agrees"]:
        return Outcome("" if work else "no kernel was launched", work)
    if messages == ["differs"]:
        return Outcome("wrong answer", work)
    return Outcome("stopped: " + (messages[0] if messages else "with no message"))


class Trial:
    def __init__(self, binaries: Path | None, flags: list[str]) -> None:
        self.binaries = binaries
        self.flags = flags
        self.quick = os.environ.get("GANGWAY_QUICK_EMU_LINK", "1")

    def outcomes(self, spellings: Sequence[AnySpelling]) -> list[Outcome]:
        """A program that does not build is halved until it does."""
        first = spellings[0]
        compiler = str(self.binaries / first.compiler) if self.binaries else first.compiler
        source = "spellings" + first.suffix
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, source).write_text(program_of(spellings))
            command = [compiler, "-acc=emu", "-O0", "-w", *self.flags, source, "-o", "spellings"]
            status, messages = execute(command, folder, GANGWAY_QUICK_EMU_LINK=self.quick)
            found: list[Outcome] = []
            # After a spelling has stopped the program, it starts again from the next.
            while not status and len(found) < len(spellings):
                _, text = execute(
                    ["./spellings", str(len(found))], folder, GANGWAY_ACC_EMU_WORK="1"
                )
                reports = re.split(r"^spelling -?\d+\n", text, flags=re.MULTILINE)
                found += map(outcome_of, reports[1:] or reports)
        if not status:
            return found
        if len(spellings) == 1:
            return [Outcome("not built: " + "\n".join(messages.splitlines()[:3]))]
        half = len(spellings) // 2
        return self.outcomes(spellings[:half]) + self.outcomes(spellings[half:])

    def faults(self, spellings: Sequence[AnySpelling]) -> list[str]:
        plain, *others = self.outcomes(with_plain(spellings))
        if plain.fault:
            return [f"the plain spelling: {plain.fault}"] * len(others)
        return [
            each.fault
            or f"too much work: {each.work}, where the plain spelling has {plain.work}"
            * (each.work > MOST_TIMES_THE_WORK * plain.work)
            for each in others
        ]

    def shrink(self, spelling: AnySpelling, fault: str) -> AnySpelling:
        """A spelling with a fault like this one, and as few choices as it can have."""

        def replayed(numbers: list[int], seed: int) -> AnySpelling:
            return type(spelling)(spelling.nest, seed, Record(numbers))

        def failing(candidates: list[list[int]]) -> list[bool]:
            faults = self.faults([replayed(each, seed) for seed, each in enumerate(candidates)])
            return [each[:7] == fault[:7] for each in faults]

        numbers: list[int] = spelling.choices.record.numbers

        def without(places: Sequence[int]) -> list[int]:
            return [0 if place in places else each for place, each in enumerate(numbers)]

        while made := [place for place, each in enumerate(numbers) if each]:
            needless = list(itertools.compress(made, failing([without([each]) for each in made])))
            if not needless:
                break
            numbers = without(needless if failing([without(needless)])[0] else needless[:1])
        return replayed(numbers, spelling.seed)


def write(spelling: AnySpelling, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (spelling.name + spelling.suffix)
    path.write_text(program_of(with_plain([spelling])))
    return path


def run(options: argparse.Namespace, seeds: list[int]) -> bool:
    trial = Trial(options.bin, options.flags)
    agreed: Counter[str] = Counter()
    failures = 0
    for _, block in itertools.groupby(seeds, lambda seed: seed // BLOCK):
        spellings = [spelling_of(seed) for seed in block]
        faults = trial.faults(spellings)
        for spelling, fault in zip(spellings, faults, strict=True):
            if not fault:
                continue
            failures += 1
            print(f"seed {spelling.seed} ({spelling.describe()}): {fault}")
            if failures <= options.shrink:
                smallest = trial.shrink(spelling, fault)
                print(f"shrunk to {write(smallest, options.out)} ({smallest.describe()})")
        agreed[spellings[0].compiler] += faults.count("")
        print(
            f"seeds {spellings[0].seed}-{spellings[-1].seed}, {spellings[0].compiler}: "
            f"{faults.count('')} of {len(faults)} agree",
            flush=True,
        )
    print(f"{agreed.total()} spellings agree, and {failures} fail")
    print(", ".join(f"{name}: {count}" for name, count in sorted(agreed.items())))
    return failures > 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("mode", choices=["run", "write"])
    add("seeds", nargs="+", type=seed_range, help="such as 17 or 0-999")
    add("--bin", type=lambda text: Path(text).resolve(), help="the compilers' folder")
    add("--flags", type=shlex.split, default=[], help="more flags, as in --flags=-O2")
    add("--shrink", type=int, default=3, metavar="N", help="shrink the first N failures")
    add("--out", type=Path, default=Path("generated"), help="the folder for what is written")
    options = parser.parse_args()
    seeds = [seed for each in options.seeds for seed in each]
    if options.mode == "run":
        sys.exit(run(options, seeds))
    for seed in seeds:
        print(write(spelling_of(seed), options.out))


if __name__ == "__main__":
    main()
