"""Turning Python's objects into named arrays, and those into files."""

import contextlib
import dataclasses
import json
import os
import re
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._messages import Error

if TYPE_CHECKING:
    from torch import Tensor

SAFETENSORS_TYPES = {
    "bool": "BOOL",
    "uint8": "U8",
    "int8": "I8",
    "int16": "I16",
    "int32": "I32",
    "int64": "I64",
    "float16": "F16",
    "bfloat16": "BF16",
    "float32": "F32",
    "float64": "F64",
    "complex64": "C64",
}


def is_torch(value: object, kind: str = "Tensor") -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, getattr(torch, kind, None) or torch.nn.Module)


def parts_of(value: Any) -> dict[Any, Any] | None:
    """What a dictionary, named tuple, data class or list holds. None for anything else."""
    if isinstance(value, Mapping):
        return dict(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, tuple | list):
        return dict(zip(getattr(value, "_fields", range(len(value))), value, strict=True))
    return None


def find_tensors(name: str, value: object) -> Iterator[tuple[str, "Tensor"]]:
    """PyTorch's tensors in `value`, at any depth, named as `name.logits` or `name.0`."""
    if is_torch(value):
        yield name, value  # type: ignore[misc]
    for key, part in (parts_of(value) or {}).items():
        yield from find_tensors(f"{name}.{key}" if name else str(key), part)


def to_host(tensor: "Tensor") -> "Tensor":
    """A plain tensor in main memory. It may share memory with `tensor`."""
    if tensor.is_meta:
        raise Error("a tensor on the meta device has no values")
    tensor = tensor.detach()
    tensor = tensor.dequantize() if tensor.is_quantized else tensor
    tensor = tensor.to_padded_tensor(0) if tensor.is_nested else tensor
    return tensor.to_dense().cpu().resolve_conj().resolve_neg()


def to_numpy(value: Any) -> NDArray[Any]:
    """NumPy has no bfloat16 or float8, so those become float32, which holds them exactly."""
    if is_torch(value):
        value = to_host(value)
        is_narrow = value.is_floating_point() and value.element_size() < 4
        value = value.float() if is_narrow and value.dtype != value.half().dtype else value
    elif np.ma.isMaskedArray(value):
        value = np.ma.filled(value.astype(np.result_type(value, np.float32)), np.nan)
    array = np.asarray(value.get() if hasattr(value, "__cuda_array_interface__") else value)
    return array.astype(np.float32) if array.dtype.type.__module__ == "ml_dtypes" else array


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once it is whole, so no reader sees half of it."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        with open(Path(folder, "new"), "wb") as file:
            yield file
        os.replace(file.name, path)


def write_npz(path: Path, arrays: Mapping[str, object]) -> None:
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, to_numpy(array), allow_pickle=False)


def write_safetensors(
    path: Path, tensors: Mapping[str, "Tensor"], writer: str = "tensorscope"
) -> None:
    """Unlike that format's own library, this keeps the order, and takes tied tensors."""
    import torch

    metadata = {"format": "pt", "tensorscope_order": "as listed", "writer": writer}
    header: dict[str, object] = {"__metadata__": metadata}
    end = 0
    for name, tensor in tensors.items():
        dtype = SAFETENSORS_TYPES.get(str(tensor.dtype).removeprefix("torch."))
        if dtype is None:
            raise Error(f"{name} is of type {tensor.dtype}, which {path.name} cannot hold")
        start, end = end, end + tensor.numel() * tensor.element_size()
        header[name] = {"dtype": dtype, "shape": list(tensor.shape), "data_offsets": [start, end]}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    with replacing(path) as file:
        file.write(len(text).to_bytes(8, "little") + text)
        for tensor in tensors.values():
            flat = torch.empty(tensor.shape, dtype=tensor.dtype).copy_(to_host(tensor)).view(-1)
            file.write(flat.view(torch.uint8).numpy().data if len(flat) else b"")


def read_writer(path: Path) -> str | None:
    """What `write_safetensors` was given. None for any other file."""
    with open(path, "rb") as file:
        found = re.match(rb'{"__metadata__": {[^}]*"writer": "([\w.]+)"', file.read(256)[8:])
    return found[1].decode() if found else None
