"""Times opening, measuring and moving about in large arrays. It needs NumPy and a display.

    build-aux/headless python3 tests/bench/viewer.py FOLDER [PART...]

The parts are statistics, square and frames, which are the default, and views and large. Their files
are made in FOLDER if they are not there: 2 GiB, for views 4 GiB more, and for large 10 GiB more.
"""

import argparse
import json
import math
import os
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

BUILD = Path(__file__).resolve().parents[2] / "build"
RUNS = 5
SHAPES = {"square": (16384, 16384), "frames": (64, 2048, 2048), "large": (52224, 52224)}
VOLUME = (512, 512, 1024)
VIEWS = {
    "three sides": (["volume"], ["kind::slices"]),
    "labels over three sides": (["volume", "labels"], ["kind::slices"]),
    "outlines": (["volume", "labels"], ["outline"]),
    "coordinates": (["volume"], ["spacing('2,0.5,0.5')", "units::um", "scale-bar", "missing::0"]),
    "projection": (["volume"], ["reduce('0:max')"]),
    "projection across": (["volume"], ["reduce('2:std')"]),
    "composite": (["channels"], ["kind::composite"]),
    "principal components": (["rows"], ["kind::scatter"]),
    "density": (["points"], ["kind::scatter"]),
    "sorted table": (["rows"], ["kind::table", "sort::3"]),
}


def make_file(path, shape):
    """Noise on a smooth field, with one NaN and one spike."""
    if not path.exists():
        array = np.lib.format.open_memmap(path, "w+", "f4", shape)
        rows = array.reshape(-1, shape[-1])
        noise = np.random.default_rng(0).standard_normal((1024, shape[-1]), "f4") / 5
        wave = np.sin(np.arange(shape[-1], dtype="f4") / 1500)
        for start in range(0, len(rows), len(noise)):
            rows[start : start + len(noise)] = noise + wave * np.float32(math.cos(start / 2100))
        rows[700, 701], rows[1500, 303] = np.nan, 50
        array.flush()
    with path.open("rb") as stream:
        while stream.read(1 << 24):
            pass
    return path


def make_view_files(folder):
    """A volume, cubes of labels for it, and its numbers as channels, rows and points."""
    volume = np.load(make_file(folder / "volume.npy", VOLUME), mmap_mode="r")
    if not (folder / "labels.npy").exists():
        cubes = np.arange(volume.size // 32**3, dtype="u2").reshape(16, 16, 32) % 5000
        np.save(folder / "labels.npy", cubes.repeat(32, 0).repeat(32, 1).repeat(32, 2))
        np.save(folder / "channels.npy", volume.reshape(32, 2, 2048, 2048))
        np.save(folder / "rows.npy", volume.reshape(-1, 256))
        np.save(folder / "points.npy", volume.ravel()[: 2 * 10**7].reshape(2, -1).T)


def timed(function):
    """Return the median wall and processor seconds of some runs, and the last result."""

    def processor():
        whose = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        return sum(sum(resource.getrusage(who)[:2]) for who in whose)

    walls, processors = [], []
    for _ in range(RUNS):
        wall, used = time.perf_counter(), processor()
        result = function()
        walls.append(time.perf_counter() - wall)
        processors.append(processor() - used)
    return statistics.median(walls), statistics.median(processors), result


def measure_statistics(path):
    def with_numpy():
        x = np.load(path, mmap_mode="r")
        return x.min(), x.max(), x.mean(), x.std(), np.isnan(x).sum()

    command = [BUILD / "app/cli/tensorscope-cli", "info", "--stats", "--json", path]
    wall, used, text = timed(lambda: subprocess.check_output(command))
    their_wall, their_used, _ = timed(with_numpy)
    print(f"info --stats {wall:.2f} s ({used:.2f} s of processor time)")
    print(
        f"NumPy {np.__version__} {their_wall:.2f} s ({their_used:.2f} s): {their_wall / wall:.1f}x"
    )

    ours, x = json.loads(text)[0], np.load(path, mmap_mode="r")
    finite = x[np.isfinite(x)]
    assert (ours["min"], ours["max"]) == (finite.min(), finite.max())
    assert ours["nan"] == x.size - finite.size
    errors = ours["mean"] / finite.mean(dtype="f8") - 1, ours["std"] / finite.std(dtype="f8") - 1
    print("relative to NumPy in float64: mean {:.0e}, std {:.0e}".format(*errors))


def measure_window(name, arguments, count):
    runs = []
    for _ in range(count):
        with tempfile.TemporaryDirectory() as home:
            environment = os.environ | {"XDG_DATA_HOME": home, "GSETTINGS_BACKEND": "memory"}
            environment.setdefault("GSK_RENDERER", "cairo")
            environment["GSETTINGS_SCHEMA_DIR"] = str(BUILD / "data")
            now = str(time.monotonic_ns() // 1000)
            command = [BUILD / "tests/bench/bench-viewer", now, *arguments]
            runs.append(json.loads(subprocess.check_output(command, env=environment, timeout=600)))
    print(name, {key: statistics.median(run[key] for run in runs) for key in runs[0]}, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=["statistics", "square", "frames"])
    parser.add_argument("--runs", type=int, default=RUNS, help="of each window")
    options = parser.parse_args()
    for part in options.parts:
        if part == "views":
            make_view_files(options.folder)
            for view, (names, actions) in VIEWS.items():
                paths = [options.folder / f"{name}.npy" for name in names]
                measure_window(view, [*paths, "--", *actions], options.runs)
            continue
        name = "square" if part == "statistics" else part
        path = make_file(options.folder / f"{name}.npy", SHAPES[name])
        if part == "statistics":
            measure_statistics(path)
        else:
            measure_window(path.name, [path], options.runs)


if __name__ == "__main__":
    main()
