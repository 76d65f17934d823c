"""Checks a tree against the table of folders in its docs/architecture.md.

A file belongs to the deepest listed folder that holds it. In the column of imports, a plain word
is a library, and a name in backquotes is a folder: one inside the row's own, one beside that or
beside any of its parents, or one under src/. A folder with no row stands for all those under it.
"""

import os
import re
import sys
from pathlib import Path

root = Path(sys.argv[1])
LIBRARIES = {"llvm", "clang", "flang", "mlir"}
problems = []

rows = {}
for line in (root / "docs/architecture.md").read_text().split("## Folders")[-1].splitlines():
    if row := re.fullmatch(r"\| `([a-z0-9/]+)` \|.*\|(.*)\|", line):
        rows[row[1]] = row[2]


def is_within(path, folder):
    return f"{path}/".startswith(f"{folder}/")


def folder_of(path):
    return max((each for each in rows if is_within(path, each)), key=len, default=None)


def folders_named(name, own):
    for parent in (Path(own), *Path(own).parents, Path("src")):
        path = str(parent / name)
        found = {path} & rows.keys() or {each for each in rows if is_within(each, path)}
        if found - {own}:
            return found
    problems.append(f"the row of {own} names {name}, which is not listed")
    return set()


imports = {}
for own, text in rows.items():
    imports[own] = LIBRARIES & set(re.findall(r"\w+", re.sub("`.*?`", "", text).lower()))
    for name in re.findall("`(.*?)`", text):
        imports[own] |= folders_named(name, own)


def reach(folder):
    """What a folder may import: the entries of its row, and whatever those may."""
    found = [folder]
    for each in found:
        found += imports.get(each, set()) - set(found)
    return found


def imported_by(file):
    for name in re.findall(r'^#\s*include ["<]([^">]+)', file.read_text(), re.M):
        places = (folder / name for folder in (file.parent, root, root / "src"))
        if header := next((each for each in places if each.is_file()), None):
            yield folder_of(os.path.relpath(header, root))
        elif (library := name.split("/")[0]) in LIBRARIES:
            yield library


problems += [f"{folder} does not exist" for folder in rows if not (root / folder).is_dir()]
for top in {folder.split("/")[0] for folder in rows}:
    for file in (each for each in (root / top).rglob("*") if each.suffix in (".h", ".c", ".cpp")):
        path = file.relative_to(root)
        if not (own := folder_of(path)):
            problems.append(f"{path} is in no folder that is listed")
            continue
        for used in set(imported_by(file)) - {None, *reach(own)}:
            problems.append(f"{path} may not import {used}")
print(*sorted(problems), sep="\n")
sys.exit(bool(problems) or not rows)
