"""Writes emlearn's C for some trees, which come as JSON on standard input."""

import json
import shutil
import sys
from pathlib import Path

import emlearn  # type: ignore[import-untyped,import-not-found,unused-ignore]

task = json.load(sys.stdin)
generate = {
    "loadable": emlearn.trees.generate_c_loadable,
    "inline": emlearn.trees.generate_c_inlined,
}[task["method"]]
for header in Path(emlearn.includedir).glob("eml_*.h"):
    shutil.copy(header, ".")
print(
    generate(
        task["forest"],
        "forest",
        n_features=task["features"],
        n_classes=task["classes"],
        leaf_bits=8,
        dtype="int16_t",
    )
)
