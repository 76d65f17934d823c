"""Runs the programs that scripts/pack built, from beside this file."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from programs import Program, has_gpu, programs_in, run

SECONDS = 30
AT_ONCE = 8


def complaint(program: Program) -> str | None:
    executable = Path(f"{program.source}.exe")
    exists = executable.exists()
    why = program.complaint(run(executable, SECONDS), "gpu") if exists else "was not built"
    if why:
        print(f"FAIL {program.source.parent.name}/{program.source.name}: {why[:600]}", flush=True)
    return why


def main() -> int:
    programs = programs_in(Path(__file__).resolve().parent / "programs")
    if not has_gpu():
        print(f"There is no GPU here.\n0 passed, 0 failed, {len(programs)} skipped")
        return 0
    alone = [program for program in programs if "test-alone" in program.text]
    together = [program for program in programs if program not in alone]
    with ThreadPoolExecutor(AT_ONCE) as pool:
        complaints = list(pool.map(complaint, together))
    complaints += map(complaint, alone)
    failed = sum(map(bool, complaints))
    print(f"{len(programs) - failed} passed, {failed} failed, 0 skipped")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
