"""Runs the commands of a page's `console` blocks, and compares what they print.

A line of three dots stands for any number of lines.
"""

import re
import subprocess
import sys
from pathlib import Path

blocks = re.findall(r"^```console\n(.*?)^```", Path(sys.argv[1]).read_text(), re.M | re.S)
steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", "".join(blocks), re.M)
assert steps
for command, expected in steps:
    printed = subprocess.check_output(command, shell=True, stderr=subprocess.STDOUT, text=True)
    lines = expected.splitlines(keepends=True)
    pattern = "".join("(?:.*\n)*" if line == "...\n" else re.escape(line) for line in lines)
    if not re.fullmatch(pattern, printed):
        sys.exit(f"$ {command}\n{printed}is not\n{expected}")
