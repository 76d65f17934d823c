"""Each line of the input is a flag and the values that it takes. All must be accepted."""

import subprocess
import sys

status = 0
for flag, *values in map(str.split, sys.stdin):
    for value in values:
        done = subprocess.run(["gwcc", flag + value, "--version"], capture_output=True, text=True)
        if done.returncode or "error" in done.stderr:
            print(f"{flag}{value}: {done.stderr}")
            status = 1
sys.exit(status)
