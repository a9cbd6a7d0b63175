#!/usr/bin/python3
"""Writes the examples' data beside this script. Needs NumPy and Debian's dataset-fashion-mnist."""

import gzip
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).parent
FASHION = Path("/usr/share/datasets/fashion-mnist")


def read_idx(name: str) -> NDArray[np.uint8]:
    raw = gzip.decompress((FASHION / f"{name}-ubyte.gz").read_bytes())
    rank = raw[3]
    shape = np.frombuffer(raw, ">u4", count=rank, offset=4)
    return np.frombuffer(raw, np.uint8, offset=4 + 4 * rank).reshape(shape)


def first_of_each_class(part: str, count: int) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    labels = read_idx(f"{part}-labels-idx1")
    rows = np.sort(np.concatenate([np.flatnonzero(labels == c)[:count] for c in range(10)]))
    return read_idx(f"{part}-images-idx3")[rows], labels[rows]


def write_fashion() -> None:
    x, y = first_of_each_class("train", 600)
    test_x, test_y = first_of_each_class("t10k", 100)
    np.savez_compressed(HERE / "fashion-mnist.npz", x=x, y=y, test_x=test_x, test_y=test_y)


def write_spirals() -> None:
    random = np.random.default_rng(0)
    y = np.arange(1000) % 2
    radius = np.sqrt(random.uniform(0.005, 1, len(y)))
    angle = radius * 4 * np.pi + y * np.pi
    x = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    x += random.normal(0, 0.025, x.shape)
    np.savez_compressed(HERE / "spirals.npz", x=x.astype(np.float32), y=y.astype(np.uint8))


if __name__ == "__main__":
    write_fashion()
    write_spirals()
