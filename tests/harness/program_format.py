"""Presents each program to lit as one test for each target and optimisation level."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lit.formats
import lit.Test
from programs import COMMANDS, Program, has_gpu, run

# `gpu-build` goes through ptxas and needs no card; `gpu` also runs.
VARIANTS = ["emu-O0", "emu-O2", "multicore-O0", "multicore-O2", "host-O0", "host-O2",
            "gpu-build", "gpu-O2"]  # fmt: skip


class ProgramFormat(lit.formats.TestFormat):  # type: ignore[misc]
    def __init__(self, commands: Path) -> None:
        self.commands = commands

    def getTestsInDirectory(
        self, suite: Any, folder: tuple[str, ...], _lit: Any, config: Any
    ) -> Iterator[Any]:
        listed = Path(suite.source_root, "known-failures.txt").read_text().splitlines()
        known = [words[0] for line in listed if (words := line.partition("#")[0].split())]
        for source in sorted(Path(suite.getSourcePath(folder)).iterdir()):
            if source.suffix.lower() not in COMMANDS:
                continue
            targets = Program(source).targets()
            for variant in (v for v in VARIANTS if v.split("-")[0] in targets):
                test = lit.Test.Test(suite, (*folder, f"{source.name}:{variant}"), config)
                if any("/".join(test.path_in_suite).startswith(name) for name in known):
                    test.xfails = ["*"]
                yield test

    def execute(self, test: Any, _lit: Any) -> tuple[Any, str]:
        source, variant = test.getSourcePath().rsplit(":", 1)
        target, level = variant.split("-")
        if target == "gpu" and "toolkit" not in test.config.available_features:
            return lit.Test.UNSUPPORTED, "NVIDIA's toolkit is not installed"
        if variant == "gpu-O2" and not has_gpu():
            return lit.Test.UNSUPPORTED, "there is no GPU"
        program = Program(Path(source))
        flags = [f"-acc={target}", "-gpu=cc90" if level == "build" else f"-{level}"]
        with tempfile.TemporaryDirectory() as folder:
            executable = Path(folder, "program")
            outcome = program.build(self.commands, flags, executable)
            if outcome.status == 0 and level == "build":
                return lit.Test.PASS, ""
            complaint = program.complaint(run(executable) if outcome.status == 0 else outcome)
        return (lit.Test.FAIL, complaint) if complaint else (lit.Test.PASS, "")
