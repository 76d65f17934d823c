"""Prints one closing line for the results that lit wrote as JSON."""

import json
import sys
from collections import Counter
from pathlib import Path

codes = Counter(test["code"] for test in json.loads(Path(sys.argv[1]).read_text())["tests"])
passed = codes.pop("PASS", 0)
codes.pop("EXCLUDED", 0)
skipped = sum(codes.pop(code, 0) for code in ("UNSUPPORTED", "SKIPPED", "XFAIL"))
print(f"{passed} passed, {codes.total()} failed, {skipped} skipped")
