#!/usr/bin/env python3
"""Runs cases.txt in PyTorch, and writes the inputs, results and gradients to expected.npz.

Run it after changing a case. It needs PyTorch; the tests do not. Tensorscope's own operations are
defined here a second time, by other routes than the engine takes.
"""

import builtins
import functools
import math
import re
import types
import zlib
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F

HERE = Path(__file__).resolve().parent
SHAPES = dict(
    x=(3, 5),
    y=(3, 5),
    v=(5,),
    w=(3,),
    c=(3, 1),
    t=(2, 4, 5),
    line=(2, 2, 7),
    k1=(3, 2, 3),
    image=(2, 4, 5, 6),
    k2=(3, 4, 2, 3),
    volume=(1, 2, 3, 4, 2),
    k3=(2, 2, 2, 1, 2),
)


def make_inputs():
    rng = np.random.default_rng(7)
    inputs = {name: rng.normal(size=shape).astype("f4") for name, shape in SHAPES.items()}
    return inputs | dict(
        p=rng.uniform(0.1, 0.9, (3, 5)).astype("f4"),
        n=rng.integers(-7, 8, (3, 5)),
        i=rng.integers(0, 3, (3, 5)),
        m=np.array([[1, 0, 1, 1, 0], [0, 0, 0, 0, 1], [1, 1, 0, 1, 1]], bool),
        halves=np.arange(-5, 6, dtype="f4") / 2,
        edge=np.array([0, -1, 2, 0.5, -3, 95, -110, 1e30, np.inf, -np.inf, np.nan], "f4"),
    )


def by_rows(x, pick):
    """Builds each axis anew from a list of the slices that it takes; None gives zeros."""
    for axis in range(x.ndim):
        slices = x.unbind(axis)
        blank = torch.zeros_like(slices[0])
        x = torch.stack([blank if k is None else slices[k] for k in pick(axis, len(slices))], axis)
    return x


def stretch(x, low=0, high=1):
    span = x.amax() - x.amin()
    return torch.lerp(
        torch.tensor(float(low)), torch.tensor(float(high)), (x - x.amin()) / (span if span else 1)
    )


def scale(x, size, transform="asymmetric", keep_size=False, fill=0):
    def pick(axis, old):
        if axis < 2:
            return range(old)
        new = size[axis - 2]
        places = [j + math.trunc((new - old) / 2) for j in range(old)] if keep_size else range(new)
        top, bottom = (old - 1, new - 1) if transform == "align_corners" else (old, new)
        return [k if 0 <= (k := math.trunc(j * top / bottom)) < old else None for j in places]

    return by_rows(x - fill, pick) + fill


def to_image(x, low=0, high=1, normalize=False, cols=None):
    images = list(x[(None,) * (4 - x.ndim)].expand(-1, 3, -1, -1))
    cols = cols or math.isqrt(len(images) - 1) + 1
    images += [torch.zeros_like(images[0])] * (-len(images) % cols)
    grid = torch.cat([torch.cat(images[k : k + cols], 2) for k in range(0, len(images), cols)], 1)
    return stretch(grid, low, high) if normalize else grid * (high - low) + low


def map_reduce(x, function, combine, dim, keepdim=False):
    dims = tuple(np.atleast_1d(dim))
    out = functools.reduce(
        combine, function(x).movedim(dims, tuple(range(len(dims)))).flatten(0, len(dims) - 1)
    )
    return out.unsqueeze(dim) if keepdim else out


def broadcast_along(vector, other, dim=None):
    dim = other.shape.index(len(vector)) if dim is None else dim
    return (torch.zeros_like(other).movedim(dim, -1) + vector).movedim(-1, dim)


def reshape_(x, *shape):
    return x.as_strided_(shape, torch.empty(shape).stride())


OWN = dict(
    arange_inclusive=lambda a, b, step: torch.arange(a, b + (step / 2 if step % 1 else 1), step),
    assert_dtype=lambda x, dtype: x,
    assert_rank=lambda x, rank: x,
    broadcast_along=broadcast_along,
    check_rank=lambda x, rank: x.ndim == rank,
    close_to=lambda a, b: torch.allclose(a, b, 1e-5, 0),
    diag_mask=lambda x, k: x.tril(k).triu(k),
    dilate=lambda x, d: by_rows(
        x, lambda a, n: [None if k % d[a] else k // d[a] for k in range((n - 1) * d[a] + 1)]
    ),
    eye=lambda n, m=None, offset=0: torch.ones(n, m or n).tril(offset).triu(offset),
    grad=torch.autograd.grad,
    iota=lambda *shape: torch.ones(shape, dtype=torch.int64).flatten().cumsum(0).view(shape) - 1,
    is_numeric=lambda x: x.dtype != torch.bool,
    logn=lambda x, base: x.log2() / math.log2(base),
    map=lambda x, function: function(x),
    map_reduce=map_reduce,
    matvec=lambda matrix, rows: torch.stack([matrix.mv(row) for row in rows]),
    minmax_scale=stretch,
    pad_axes=lambda x, k: by_rows(x, lambda a, n: [None] * k[a] + list(range(n)) + [None] * k[a]),
    param=lambda x: x.detach().clone().requires_grad_(),
    round_away=lambda x: x.sign() * (x.abs() + 0.5).floor(),
    scale=scale,
    shape_string=lambda x: "x".join(map(str, x.shape)),
    softmax=lambda x, dim: (
        (x - x.logsumexp(tuple(range(x.ndim)))).exp() if dim is None else x.softmax(dim)
    ),
    to_image=to_image,
    trace=lambda x, k=0: x.tril(k).triu(k).sum(),
    undilate=lambda x, d: by_rows(x, lambda a, n: range(0, n, d[a])),
    unit_vector=lambda length, hot: torch.eye(length)[hot],
    unsqueeze_as=lambda x, other: x[(...,) + (None,) * (other.ndim - x.ndim)],
)


def make_names():
    names = {"torch": torch, "nn": torch.nn}
    for home in (torch, F):
        names |= {k: v for k, v in vars(home).items() if not isinstance(v, types.ModuleType)}
    return names | OWN | {name: getattr(builtins, name) for name in ("range", "tuple")}


def run_case(case, definitions, inputs):
    tensors = {name: torch.tensor(array) for name, array in inputs.items()}
    leaves = {name: x.requires_grad_() for name, x in tensors.items() if x.is_floating_point()}
    names = make_names() | tensors
    *statements, last = re.sub("^((cpu|dense|large|rough) )*", "", case).split("; ")
    exec("\n".join([*definitions, *statements, f"results = {last}"]), names)
    results = names["results"] if isinstance(names["results"], tuple) else (names["results"],)
    for number, result in enumerate(results):
        yield f"{number}", result
        if result.requires_grad:
            seed = (torch.arange(result.numel()) % 7 - 2.5).view(result.shape).to(result.dtype)
            grads = torch.autograd.grad(
                result, list(leaves.values()), seed, True, allow_unused=True
            )
            yield from (
                (f"{number}.{name}", g)
                for name, g in zip(leaves, grads, strict=True)
                if g is not None
            )


def main():
    torch.Tensor.reshape_ = reshape_
    arrays = make_inputs()
    inputs, definitions = dict(arrays), []
    for case in (HERE / "cases.txt").read_text().splitlines():
        if case.startswith("def "):
            definitions.append(case)
        elif case and case[0] != "#":
            for name, x in run_case(case, definitions, inputs):
                arrays[f"{zlib.crc32(case.encode()):08x}.{name}"] = x.numpy(force=True)
    np.savez_compressed(HERE / "expected.npz", **arrays)


if __name__ == "__main__":
    main()
