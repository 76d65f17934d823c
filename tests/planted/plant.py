#!/usr/bin/python3
"""Plants one bug at a time in the checkout, and checks that scripts/test catches it.

The suite stops at its first failure, and each file is put back afterwards. A bug's `likely` tests
are tried first, only to save time.
"""

import argparse
import re
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


def first_failure(likely):
    for tests in likely, ".":
        command = [ROOT / "scripts/test", "--max-failures=1", f"--filter={tests}"]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if failed := re.search(r"^FAIL: \S+ :: (\S+)", done.stdout, re.M):
            return failed[1]
        if done.returncode:
            sys.exit(f"The planted code does not build:\n{done.stdout[-2000:]}")
    return None


def main():
    bugs = tomllib.loads((HERE / "bugs.toml").read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: {' '.join(bugs)}")
    parser.add_argument("--check", action="store_true", help="only see that each can be planted")
    options = parser.parse_args()
    for name, bug in bugs.items():
        if (ROOT / bug["file"]).read_text().count(bug["right"]) != 1:
            sys.exit(f"{name}: its code is not once in {bug['file']}; bring bugs.toml up to date")
    if options.check:
        return False
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the file is put back.
    missed = 0
    for name in options.names or bugs:
        bug = bugs[name]
        path = ROOT / bug["file"]
        text = path.read_text()
        try:
            path.write_text(text.replace(bug["right"], bug["wrong"]))
            catcher = first_failure(bug["likely"])
        finally:
            path.write_text(text)
        print(f"{name}: {f'caught by {catcher}' if catcher else 'MISSED'}", flush=True)
        missed += not catcher
    subprocess.run([ROOT / "scripts/build"], check=True, stdout=subprocess.DEVNULL)
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
