"""Times reading large HDF5, PyTorch and GGUF files. It needs NumPy, h5py, torch and gguf.

    python3 tests/bench/containers.py FOLDER [PART...]

The parts are statistics, pictures and memory, and the default is all three. Each makes its files in
FOLDER and removes them again: at most 3, 5 and 17 GB at a time.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import time
import zlib
from pathlib import Path

import h5py
import numpy as np

CLI = Path(__file__).resolve().parents[2] / "build/app/cli/tensorscope-cli"
RUNS = 5
SIDE = 2048
LAYERS = 75  # of 4096 x 4096 floats


def run(*arguments):
    return subprocess.run([CLI, *arguments], check=True, capture_output=True, text=True).stdout


def time_in_turn(*functions):
    """Return the median seconds and the last result of each function."""
    times, results = [[] for _ in functions], []
    for _ in range(RUNS):
        results = []
        for function, own in zip(functions, times, strict=True):
            start = time.perf_counter()
            results.append(function())
            own.append(time.perf_counter() - start)
    return [statistics.median(own) for own in times], results


@contextlib.contextmanager
def removed(path):
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


def make_frame():
    """A smooth field with noise, at the precision of a measurement."""
    wave = np.sin(np.arange(SIDE) / 150)
    noise = np.random.default_rng(0).standard_normal((SIDE, SIDE))
    return (280 + 20 * np.outer(wave, wave) + noise).round(2).astype("f4")


def write_chunked(path, n_frames, side=512, shuffle=False):
    frame = make_frame()
    with h5py.File(path, "w") as file:
        options = dict(chunks=(1, side, side), compression="gzip", shuffle=shuffle)
        data = file.create_dataset("x", (n_frames, SIDE, SIDE), "f4", **options)
        for y in range(0, SIDE, side):
            for x in range(0, SIDE, side):
                items = frame[y : y + side, x : x + side].copy().view("u1").reshape(-1, 4)
                packed = zlib.compress((items.T if shuffle else items).tobytes(), 4)
                for t in range(n_frames):
                    data.id.write_direct_chunk((t, y, x), packed)


def measure_statistics(folder):
    def with_h5py():
        with h5py.File(path) as file:
            x = file["x"][()]
        return x.min(), x.max(), x.mean(), x.std(), np.isnan(x).sum()

    def with_cli():
        return json.loads(run("info", "--stats", "--json", path))[0]

    for side, shuffle in ((512, False), (512, True), (64, False)):
        with removed(folder / "chunked.h5") as path:
            write_chunked(path, 64, side, shuffle)
            (ours, theirs), (got, want) = time_in_turn(with_cli, with_h5py)
        assert np.allclose([got[key] for key in ("min", "max", "mean", "std")], want[:4], 1e-3)
        print(
            f"Statistics of 1 GiB, gzip chunks of {side}x{side}{', shuffled' * shuffle}: "
            f"{ours:.2f} s, h5py {theirs:.2f} s, {theirs / ours:.1f} times as fast"
        )


def write_torch(path, layers):
    import torch

    torch.save({name: torch.from_numpy(values) for name, values in layers.items()}, path)


def write_gguf(path, layers):
    import gguf

    writer = gguf.GGUFWriter(path, "llama")
    writer.add_token_list([f"token{i}" for i in range(150_000)])
    for name, values in layers.items():
        writer.add_tensor(name, values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_hdf5(path, layers):
    with h5py.File(path, "w") as file:
        file.update(layers)


def measure_pictures(folder):
    weights = np.random.default_rng(0).standard_normal((4096, 4096), "f4")
    layers = {f"layer.{i}": weights for i in range(LAYERS)}
    kinds = [
        ("large.pt", lambda path: write_torch(path, layers), ":layer.40", []),
        ("large.gguf", lambda path: write_gguf(path, layers), ":layer.40", []),
        ("large.h5", lambda path: write_hdf5(path, layers), ":layer.40", []),
        ("gzip.h5", lambda path: write_chunked(path, 300), ":x", ["--index", "150"]),
    ]
    with removed(folder / "small.npy") as small, removed(folder / "picture.png") as picture:
        np.save(small, weights[:512, :512])
        for name, write, member, options in kinds:
            with removed(folder / name) as path:
                write(path)
                (large_time, small_time), _ = time_in_turn(
                    lambda a=(f"{path}{member}", *options): run("render", *a, "-o", picture),
                    lambda: run("render", small, "-o", picture),
                )
            print(f"Picture from {name}: {large_time:.2f} s, from small.npy {small_time:.2f} s")


def read_memory(pid):
    """The megabytes of a process and its children that no file backs, with their page tables."""
    total = 0.0
    with contextlib.suppress(OSError):
        for line in Path(f"/proc/{pid}/status").read_text().splitlines():
            if line.startswith(("RssAnon", "RssShmem", "VmPTE")):
                total += int(line.split()[1]) * 1024 / 1e6
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(read_memory(child) for child in children.read_text().split())
    return total


def find_peak_memory(*arguments):
    peak = 0.0
    with subprocess.Popen([CLI, *arguments], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, read_memory(process.pid))
            time.sleep(0.01)
    assert process.returncode == 0
    return peak


def measure_memory(folder):
    for gibibytes in (1, 10):
        with removed(folder / "chunked.h5") as path, removed(folder / "out.npy") as out:
            write_chunked(path, 64 * gibibytes)
            commands = [("info", "--stats", path), ("convert", path, out), ("diff", path, out)]
            peaks = [f"{command[0]} {find_peak_memory(*command):.0f} MB" for command in commands]
        print(f"Memory at {gibibytes} GiB: {', '.join(peaks)}")


if __name__ == "__main__":
    parts = dict(statistics=measure_statistics, pictures=measure_pictures, memory=measure_memory)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts), metavar="PART")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for part in args.parts:
        print(f"Load before {part}: {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores")
        parts[part](args.folder)
    print(f"h5py {h5py.__version__}, HDF5 {h5py.version.hdf5_version}, NumPy {np.__version__}")
