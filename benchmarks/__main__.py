"""python -m benchmarks [part ...] [--seed N]: prints tables in Markdown."""

import argparse
import importlib
import secrets

import numpy as np

PARTS = ["fits", "sparse", "tables", "meaning", "frames", "screens", "room"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", default=PARTS)
parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"there is no benchmark called {unknown.pop()}")
print(f"Seed {arguments.seed}")
for part in arguments.parts:
    importlib.import_module(f"benchmarks.{part}").main(np.random.default_rng(arguments.seed))
