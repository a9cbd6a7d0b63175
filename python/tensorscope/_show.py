"""Looking at arrays from a running script."""

import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from . import _app
from ._arrays import is_torch, parts_of, replacing, to_numpy, write_npz
from ._messages import Error

MOST_FILES = 32
QUIET_SECONDS = 2  # an open window follows its file, so a loop need not call it every time

_last_opened: dict[Path, float] = {}


def _is_numbers(value: object) -> bool:
    """Whether it is a list of numbers, at any depth, and so an array."""
    if isinstance(value, list | tuple):
        return all(_is_numbers(item) for item in value)
    return np.isscalar(value) or getattr(value, "ndim", None) == 0


def _find_arrays(name: str, value: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    parts = parts_of(value.state_dict() if is_torch(value, "Module") else value)
    if parts is not None and not _is_numbers(value):
        for key, part in parts.items():
            yield from _find_arrays(f"{name}.{key}" if name else str(key), part)
        return
    if isinstance(value, list | tuple):
        value = [to_numpy(item) for item in value]
    try:
        array = to_numpy(value)
    except ValueError as error:
        raise Error(f"{name or 'it'} is not an array: {error}") from error
    if not array.dtype.hasobject and array.dtype.kind not in "US":
        yield name, array


def _write(folder: Path, name: str, value: object) -> Path:
    arrays = dict(_find_arrays("", value))
    if not arrays:
        raise Error(f"{name} is a {type(value).__name__}, and holds no array of numbers")
    stem = "".join(c if c.isalnum() or c in "_- " else quote(c, safe="") for c in name)[:60]
    path = folder / (stem.lstrip(".") + (".npy" if list(arrays) == [""] else ".npz"))
    if path.suffix == ".npz":
        write_npz(path, arrays)
    else:
        with replacing(path) as file:
            np.save(file, arrays[""])
    other = path.with_suffix(".npy" if path.suffix == ".npz" else ".npz")
    other.unlink(missing_ok=True)
    _last_opened.pop(other, None)
    return path


def _name_in(variables: Mapping[str, object], value: object, default: str) -> str:
    names = (name for name, held in variables.items() if held is value and name[:1] != "_")
    return next(names, default)


def show(*values: object, **named: object) -> list[Path]:
    """Show arrays in Tensorscope, and return the files that hold them.

    A value is a NumPy array, a tensor on any device, a dictionary or list of those, or a module.
    It is named by its keyword, or else by your variable. The same name again updates that view.
    """
    variables = sys._getframe(1).f_locals
    for place, value in enumerate(values, 1):
        name = _name_in(variables, value, "array")
        named[f"{name} {place}" if name in named else name] = value
    if not named:
        raise Error("there is nothing to show: write show(x), or show(name=x)")

    folder = _app.get_folder("shown")
    paths = [_write(folder, name, value) for name, value in named.items()]
    _app.keep_newest(folder, max(MOST_FILES, len(paths)))
    now = time.monotonic()
    if any(now - _last_opened.get(path, -np.inf) > QUIET_SECONDS for path in paths):
        _last_opened.update(dict.fromkeys(paths, now))
        _app.open_in_window(paths)
    return paths
