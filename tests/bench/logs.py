"""Times reading a TensorBoard log of ten million points. It needs NumPy and tensorboard.

    python3 tests/bench/logs.py FOLDER [--peer-points N]

It makes up to 1.2 GB of files in FOLDER, and removes them again.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

CLI = Path(__file__).resolve().parents[2] / "build/app/cli/tensorscope-cli"
POINTS = 10_000_000
TAGS = 10
FIRST_STEP = 1 << 14  # from here on, a step takes three bytes


def add_checksums(rows):
    table = np.arange(256, dtype="u4")
    for _ in range(8):
        table = table >> 1 ^ np.uint32(0x82F63B78) * (table & 1)
    crc = np.full(len(rows), 0xFFFFFFFF, "u4")
    for column in rows.T:
        crc = crc >> 8 ^ table[crc & 255 ^ column]
    masked = (~crc >> 15 | ~crc << 17) + np.uint32(0xA282EAD8)
    return np.hstack([rows, masked.view("u1").reshape(-1, 4)])


def make_records(points):
    """One scalar a record, as PyTorch's SummaryWriter writes them."""
    event = b"\x09\0\0\0\0\0\0\xd9A\x10sss\x2a\x11\x0a\x0f\x0a\x08metric/t\x15vvvv"
    rows = np.tile(np.frombuffer(event, "u1"), (len(points), 1))
    step = FIRST_STEP + points // TAGS
    rows[:, 10:13] = np.stack([step & 127 | 128, step >> 7 & 127 | 128, step >> 14], 1)
    rows[:, -6] = ord("0") + points % TAGS
    rows[:, -4:] = np.sin(points).astype("f4").view("u1").reshape(-1, 4)
    length = add_checksums(np.array([[len(event)]], "u8").view("u1"))
    return np.hstack([np.tile(length, (len(points), 1)), add_checksums(rows)])


def write_log(folder, count):
    folder.mkdir(parents=True)
    with (folder / "events.out.tfevents.1.bench").open("wb") as file:
        for start in range(0, count, 50_000):
            file.write(make_records(np.arange(start, min(count, start + 50_000))).tobytes())


def time_ours(log, project):
    project.unlink(missing_ok=True)
    start = time.perf_counter()
    subprocess.run([CLI, "runs", project, "r", "--import", log], check=True, capture_output=True)
    return time.perf_counter() - start


def time_theirs(log, count):
    start = time.perf_counter()
    accumulator = EventAccumulator(str(log), size_guidance={"scalars": 0}).Reload()
    seconds = time.perf_counter() - start
    assert len(accumulator.Scalars("metric/9")) == count // TAGS
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer-points", type=int, default=POINTS, help="time TensorBoard on fewer")
    options = parser.parse_args()
    count = options.peer_points

    with tempfile.TemporaryDirectory(dir=options.folder) as name:
        folder = Path(name)
        write_log(folder / "ours", POINTS)
        write_log(folder / "theirs", count)
        ours = statistics.median(time_ours(folder / "ours", folder / "p.tscope") for _ in range(3))
        table = subprocess.check_output([CLI, "runs", folder / "p.tscope", "r"])
        assert table.count(b"\n") == POINTS // TAGS + 1
        theirs = time_theirs(folder / "theirs", count)
    print(f"Tensorscope: {POINTS:,} points read and stored in {ours:.2f} s")
    print(f"EventAccumulator: {count:,} points read in {theirs:.1f} s")
    print(f"For each point, {theirs / count / (ours / POINTS):.0f} times as fast")


if __name__ == "__main__":
    main()
