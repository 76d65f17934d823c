"""Checks a tree against the table of folders in its docs/architecture.md."""

import re
import sys
from pathlib import Path

root = Path(sys.argv[1])
LIBRARIES = {"llvm", "clang", "flang", "mlir"}

imports = {}
for line in (root / "docs/architecture.md").read_text().splitlines():
    if row := re.fullmatch(r"\| `([a-z/]+)` \|.*\|(.*)\|", line):
        imports[row[1]] = set(re.findall(r"[a-z/]+", row[2].lower())) - {"and", "nothing"}


def folder_of(path):
    return next((each for each in imports if f"{path}/".startswith(f"{each}/")), None)


def reach(folder):
    """What a folder may import: the entries of its row, and whatever those may."""
    found = {folder}
    for name in imports.get(folder, ()):
        found |= reach(name if name in imports or name in LIBRARIES else f"src/{name}")
    return found


problems = [f"{folder} does not exist" for folder in imports if not (root / folder).is_dir()]
for top in {folder.split("/")[0] for folder in imports}:
    for file in (each for each in (root / top).rglob("*") if each.suffix in (".h", ".c", ".cpp")):
        path = file.relative_to(root)
        if not (own := folder_of(path)):
            problems.append(f"{path} is in no folder that is listed")
            continue
        for name in re.findall(r'^#include ["<](\w+/[^">]+)', file.read_text(), re.M):
            library = name.split("/")[0]
            used = library if library in LIBRARIES else folder_of(name) or folder_of(f"src/{name}")
            if used and used not in reach(own):
                problems.append(f"{path} may not import {used}")
print(*sorted(problems), sep="\n")
sys.exit(bool(problems) or not imports)
