#!/usr/bin/python3
"""Runs an executable of many programs, and judges each. It needs nothing else of Gangway's.

As a command, it runs the executables that `differ.py pack` has put beside it.
"""

import json
import os
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Result:
    checksum: int | None  # None if the program did not end.
    kernels: list
    messages: str

    def fault(self, expected):
        if self.checksum is None:
            return "stopped: " + self.messages
        if self.checksum != expected:
            return "wrong answer"
        return None if self.kernels else "no kernel was launched"


def run(executable, count, settings, seconds):
    """The result of each program. After one that stops, the rest run in a new process."""
    results, end = [], time.monotonic() + seconds
    while len(results) < count:
        left = end - time.monotonic()
        if left <= 0:
            return results + [Result(None, [], "not run, for lack of time")] * (
                count - len(results)
            )
        ran = subprocess.run(
            ["timeout", "--verbose", "-sKILL", f"{left + 0.01:.2f}", executable, str(len(results))],
            env=os.environ | settings | {"GANGWAY_ACC_NOTIFY": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="latin-1",
        )
        for text in re.split(r"^program\n", ran.stdout, flags=re.M)[1:] or [ran.stdout]:
            checksum = re.search(r"^checksum (\d+)$", text, re.M)
            messages = [line for line in text.splitlines() if not line.startswith("launch")]
            results.append(
                Result(
                    int(checksum[1]) if checksum else None,
                    re.findall(r"^launch .*", text, re.M),
                    "\n".join([*messages[:8], f"exit status {ran.returncode}"]),
                )
            )
        if ran.returncode and results[-1].checksum is not None:
            results[-1].checksum = None
    return results


def special_kernels(result):
    return {
        kind
        for kind in ("tiled", "split", "scan", "lines", "fused", "scattered", "fallback")
        for name in result.kernels
        if "_" + kind in name
    }


def main():
    folder, seconds, log = Path(__file__).parent, float(sys.argv[1]), Path(sys.argv[2])
    batches = json.loads((folder / "expected.json").read_text())
    counts, faults, end = Counter(), {}, time.monotonic() + seconds

    def run_batch(name):
        return run(folder / name, len(batches[name]), {}, end - time.monotonic())

    with ThreadPoolExecutor(8) as pool:
        for name, results in zip(batches, pool.map(run_batch, batches), strict=True):
            for (seed, expected), result in zip(batches[name].items(), results, strict=True):
                if fault := result.fault(expected):
                    faults[seed] = f"{name}: {fault}"
                counts.update([name.split("_")[0], *special_kernels(result)] * (not fault))
    total = sum(map(len, batches.values()))
    summary = f"{total - len(faults)} of {total} programs agree: {dict(sorted(counts.items()))}"
    log.write_text("\n".join([summary, *(f"{seed} {fault}" for seed, fault in faults.items()), ""]))
    print(summary)
    if faults:
        print("failing seeds:", *list(faults)[:40])
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
