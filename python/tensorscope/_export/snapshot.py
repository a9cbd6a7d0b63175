"""Putting back what the user's code changes while export runs it."""

import contextlib
import functools
from collections import deque
from collections.abc import Iterator
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any

import torch
from torch import Tensor, nn

from .._arrays import find_tensors

# These keep the search out of a data set that the model or its loss can reach.
MOST_STEPS = 8  # from a module or the loss
MOST_ITEMS = 1000
MOST_ELEMENTS = 2**22

CONTAINERS = dict, list, set, deque


def _is_pytorchs(value: object) -> bool:
    return str(getattr(value, "__module__", "")).startswith("torch.")


def list_parts(value: Any) -> list[Any]:
    """What an object holds, and what a function refers to."""
    if isinstance(value, (*CONTAINERS, tuple)):
        parts = value.values() if isinstance(value, dict) else value
        return list(parts) if len(parts) <= MOST_ITEMS else []
    if isinstance(value, nn.Module):
        return [vars(value)]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, type | ModuleType | Tensor) or _is_pytorchs(value):
        return []
    if isinstance(value, FunctionType):
        named = [value.__globals__.get(name) for name in value.__code__.co_names]
        return [*named, value.__closure__, value.__defaults__]
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, CellType):
        return [] if value == CellType() else [value.cell_contents]
    return [vars(value)] if hasattr(value, "__dict__") else []


def _list_held(holder: Any) -> list[Any]:
    """A dictionary's keys and values come in turn."""
    if isinstance(holder, dict):
        return [part for item in list(holder.items()) for part in item]
    return list_parts(holder) if isinstance(holder, CellType) else list(holder)


def _put_back(holder: Any, held: list[Any]) -> None:
    if isinstance(holder, CellType):
        holder.cell_contents = held[0] if held else None
    elif isinstance(holder, dict):
        for key in holder.keys() - held[::2]:
            del holder[key]
        for key, value in zip(held[::2], held[1::2], strict=True):
            holder[key] = value
    else:
        holder.clear()
        (holder.update if isinstance(holder, set) else holder.extend)(held)


class Snapshot:
    """Modules get all their attributes back. Other objects do if they were left with a tensor,
    as a hook leaves one in a list: their other changes may be another thread's."""

    def __init__(self, *roots: object, with_weights: bool = False) -> None:
        self._holders: dict[int, tuple[Any, list[Any], bool]] = {}
        self._flags: list[tuple[Tensor, bool]] = []
        self._values: list[tuple[Tensor, Tensor, Tensor]] = []
        waiting, seen = deque((root, 0, False) for root in roots), {}
        while waiting:
            value, steps, is_own = waiting.popleft()
            if id(value) in seen or steps > MOST_STEPS:
                continue
            seen[id(value)] = value
            is_own &= isinstance(value, (*CONTAINERS, tuple))
            if isinstance(value, nn.Module):
                steps, is_own = 0, True
            elif isinstance(value, Tensor):
                self._keep_tensor(value, with_weights)
            elif isinstance(value, (*CONTAINERS, CellType, FunctionType)) and not _is_pytorchs(
                value
            ):
                holder = getattr(value, "__globals__", value)
                if id(holder) not in self._holders:
                    self._holders[id(holder)] = holder, _list_held(holder), is_own
            waiting += [(part, steps + 1, is_own) for part in list_parts(value)]

    def _keep_tensor(self, tensor: Tensor, with_weights: bool) -> None:
        if not has_memory(tensor) or not tensor.is_leaf:
            return
        self._flags.append((tensor, tensor.requires_grad))
        is_small = not isinstance(tensor, nn.Parameter) and tensor.numel() <= MOST_ELEMENTS
        if with_weights or is_small:
            self._values.append((tensor, tensor.data, tensor.data.to("cpu", copy=True)))

    def restore(self) -> bool:
        """Returns whether a tensor had been changed or added."""
        has_changed = False
        for holder, held, is_own in self._holders.values():
            now, known = _list_held(holder), set(map(id, held))
            has_gained = any(any(find_tensors("", each)) for each in now if id(each) not in known)
            has_changed |= has_gained
            if has_gained or (is_own and list(map(id, now)) != list(map(id, held))):
                _put_back(holder, held)
        for tensor, memory, copy in self._values:
            is_same = memory.cpu().equal(copy) or bool(
                torch.isclose(memory.cpu(), copy, 0, 0, equal_nan=True).all()
            )
            if not is_same or tensor.data_ptr() != memory.data_ptr():
                has_changed, tensor.data = True, memory.copy_(copy)
        for tensor, flag in self._flags:
            if tensor.requires_grad != flag:
                tensor.requires_grad = flag
        return has_changed


def has_memory(tensor: Tensor) -> bool:
    """Whether it is an ordinary tensor, with values at its strides."""
    is_special = tensor.is_meta or tensor.is_nested or tensor.is_quantized
    return type(tensor) in (Tensor, nn.Parameter) and not is_special and is_dense(tensor)


def is_dense(tensor: Tensor) -> bool:
    return tensor.layout == torch.strided


@contextlib.contextmanager
def restoring(*roots: object) -> Iterator[None]:
    snapshot = Snapshot(*roots)
    try:
        yield
    finally:
        snapshot.restore()
