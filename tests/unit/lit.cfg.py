# The GoogleTest executables, which the build puts in build/tests/unit.
from pathlib import Path

import lit.formats

built = Path(__file__).resolve().parents[2] / "build/tests/unit"
built.mkdir(parents=True, exist_ok=True)

config.name = "unit"
config.test_source_root = config.test_exec_root = str(built)
config.test_format = lit.formats.GoogleTest(".", "-tests")
