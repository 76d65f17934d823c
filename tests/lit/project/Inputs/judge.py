"""Builds and runs one program as the harness of tests/programs does, and prints its verdict."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "harness"))
from programs import Program, run  # noqa: E402

commands, source, target, *flags = sys.argv[1:]
program = Program(Path(source).resolve())
executable = program.source.with_suffix(".exe")
outcome = program.build(Path(commands), [f"-acc={target}", *flags], executable)
complaint = program.complaint(run(executable) if outcome.status == 0 else outcome, target)
print(complaint or "passed")
sys.exit(bool(complaint))
