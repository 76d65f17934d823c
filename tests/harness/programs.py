"""Builds, runs and judges the self-checking programs of tests/programs.

A program passes when it exits 0, and its kernels were as parallel as it says; see launches.py. One
in a folder named faulty/ passes when the build or the run fails, without a memory fault, and the
message holds the file's name. Comments in the source may say more:

    test-flags: FLAGS     further flags for the compiler
    test-targets: LIST    the only targets that it suits, such as: emu gpu
    test-launches: KINDS  what this line launches, if that is not just parallel kernels
    test-no-kernels       it launches none
    test-alone            it measures free memory, so nothing else may use the GPU meanwhile
    test-warns: LINES     the lines at which -gpu=check rightly warns
    test-differs: LINES   those at which -gpu=autocompare does
    names: WORDS          the words that a faulty program's message must hold
"""

import os
import re
import shlex
import signal
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from launches import complaints_of, launches_in

COMMANDS = {".c": "gwcc", ".cpp": "gwc++", ".f": "gwfortran", ".f90": "gwfortran",
            ".cuf": "gwfortran"}  # fmt: skip
MEMORY_FAULTS = {-signal.SIGSEGV, -signal.SIGBUS, -signal.SIGILL}
BUILD_SECONDS = 300
RUN_SECONDS = 180  # Only to end a hang: a checked run on the emulator can take most of a minute.
# Multicore then has several gangs on any machine, and most loops give them uneven shares.
CORES = 3


@dataclass
class Outcome:
    status: int | None  # None after a time-out
    output: str


def has_gpu() -> bool:
    return Path("/dev/nvidiactl").exists()


def execute(command: list[str], folder: Path, seconds: float, **variables: str) -> Outcome:
    try:
        done = subprocess.run(
            command, cwd=folder, timeout=seconds, env=os.environ | variables, check=False,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            text=True, errors="replace",
        )  # fmt: skip
    except subprocess.TimeoutExpired:
        return Outcome(None, f"no answer in {seconds} s")
    except OSError as error:
        return Outcome(None, str(error))
    return Outcome(done.returncode, done.stdout)


def run(executable: Path, seconds: float = RUN_SECONDS) -> Outcome:
    variables = {"GANGWAY_ACC_NOTIFY": "1", "ACC_NUM_CORES": str(CORES)}
    return execute([str(executable)], executable.parent, seconds, **variables)


@dataclass
class Program:
    source: Path

    @cached_property
    def text(self) -> str:
        return self.source.read_text(errors="replace")

    @property
    def faulty(self) -> bool:
        return self.source.parent.name == "faulty"

    def words(self, key: str) -> list[str]:
        found = re.search(rf"\b{key}:(.*?)(\*/|$)", self.text, re.MULTILINE)
        return shlex.split(found[1]) if found else []

    def targets(self) -> list[str]:
        if named := self.words("test-targets"):
            return named
        if self.faulty:
            return ["emu"]
        if self.source.suffix.lower() == ".cuf" or self.source.stem.endswith("_discrete"):
            return ["emu", "gpu"]
        return ["emu", "multicore", "host", "gpu"]

    def build(self, commands: Path, flags: list[str], executable: Path) -> Outcome:
        compiler = commands / COMMANDS[self.source.suffix.lower()]
        command = [str(compiler), *flags, str(self.source), "-o", str(executable)]
        command += self.words("test-flags") + (["-Mbounds"] if self.faulty else [])
        return execute(command, executable.parent, BUILD_SECONDS)

    def complaint(self, outcome: Outcome, target: str | None) -> str | None:
        """Why a run, or a build that failed, is not what this program should give.

        How parallel its kernels were is judged for `target`, unless that is None.
        """
        lines = outcome.output.splitlines()
        messages = "\n".join(line for line in lines if not line.startswith("launch "))
        launches = launches_in(outcome.output)
        if self.faulty:
            problem = self.complaint_of_fault(outcome.status, messages)
        elif outcome.status != 0:
            problem = f"ended with status {outcome.status}"
        elif "test-no-kernels" in self.text:
            problem = "it launched a kernel, and says test-no-kernels" if launches else None
        elif not launches:
            problem = "no kernel was launched"
        elif target:
            problem = "\n".join(complaints_of(self.text, launches, target)) or None
        else:
            problem = None
        return problem and f"{problem}\n{messages[-4000:]}"

    def complaint_of_warnings(self, outcome: Outcome, key: str) -> str | None:
        found = set(re.findall(r":(\d+): warning: ", outcome.output))
        if found == set(self.words(key)):
            return None
        messages = [line for line in outcome.output.splitlines() if not line.startswith("launch ")]
        return "\n".join([f"it warned at the lines {sorted(found)}", *messages[-40:]])

    def complaint_of_fault(self, status: int | None, messages: str) -> str | None:
        if status == 0:
            return "the fault went unreported"
        if status is None or status in MEMORY_FAULTS or "a bug in Gangway" in messages:
            return "crashed or hung"
        rest = messages.lower().replace(self.source.name.lower(), " ")
        missing = [word for word in self.words("names")
                   if not re.search(rf"\b{re.escape(word.lower())}\b", rest)]  # fmt: skip
        if self.source.name not in messages:
            missing.append(self.source.name)
        return f"the message lacks: {' '.join(missing)}" if missing else None


def programs_in(folder: Path) -> list[Program]:
    return [Program(path) for path in sorted(folder.glob("*/*")) if path.suffix.lower() in COMMANDS]
