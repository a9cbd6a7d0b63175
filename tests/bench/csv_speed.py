"""Times reading a 500 MB CSV of numbers, beside pandas.read_csv. It needs pandas.

Usage, from the source tree: csv_speed.py [--megabytes 500] [--rounds 3]
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

CLI, COLUMNS = "build/app/cli/tensorscope-cli", 20
SPELLINGS = {"six decimals": "%.6f", "all digits": "%.17g", "integers": "%d"}


def write(path, spelling, megabytes):
    rows = np.random.default_rng(0).normal(size=(20000, COLUMNS)) * 1000
    text = "".join(",".join([spelling] * COLUMNS) % tuple(row) + "\n" for row in rows)
    with open(path, "w") as file:
        file.write(",".join(f"c{i}" for i in range(COLUMNS)) + "\n")
        while file.tell() < megabytes * 1e6:
            file.write(text)


def time_both(path):
    start = time.perf_counter()
    shape = json.loads(subprocess.check_output([CLI, "info", "--json", path]))[0]["shape"]
    middle = time.perf_counter()
    assert pd.read_csv(path).shape == tuple(shape)
    return middle - start, time.perf_counter() - middle


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    for name, spelling in SPELLINGS.items():
        with tempfile.TemporaryDirectory() as folder:
            write(path := Path(folder, "numbers.csv"), spelling, options.megabytes)
            pairs = [time_both(path) for _ in range(options.rounds)]
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        print(f"{name}: {ours:.2f} s, pandas {theirs:.2f} s, {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
