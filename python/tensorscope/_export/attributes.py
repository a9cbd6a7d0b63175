"""The state that modules keep from one step to the next, in attributes and buffers."""

import contextlib
from collections.abc import Iterator
from typing import Any
from unittest import mock

from torch import Tensor, nn

from .snapshot import list_parts

MOST_STEPS = 4  # into an attribute
PYTORCHS_OWN = {*vars(nn.Module()), "_flat_weights", "_flat_weight_refs"}


def _list_attributes(root: nn.Module) -> dict[tuple[str, str], Any]:
    return {
        (path, name): value
        for path, module in root.named_modules()
        for name, value in (vars(module) | module._buffers).items()
        if name not in PYTORCHS_OWN
    }


def _describe(value: object, steps: int = MOST_STEPS) -> object:
    """Equal for two states only if they have the same numbers and the very same objects."""
    if isinstance(value, bool | int | float | str | None):
        return repr(value)
    parts = list_parts(value) if steps and not callable(value) else []
    if parts or isinstance(value, tuple | list | dict):
        return [_describe(part, steps - 1) for part in parts]
    return id(value)


class Attributes:
    """What one pass does to them. A script can keep only a tensor that stays a tensor."""

    def __init__(self, notes_reads: bool = False) -> None:
        self.notes_reads = notes_reads  # which torch.compile and torch.cond cannot bear
        self.replaced: dict[str, Tensor] = {}
        self.forgotten: list[str] = []  # the others that changed, unless known not to be read first

    @contextlib.contextmanager
    def watching(self, root: nn.Module) -> Iterator[None]:
        """Puts the attributes back at the end, or torch.export would object."""
        modules = dict(root.named_modules())
        holders = [each for module in modules.values() for each in (vars(module), module._buffers)]
        copies = [dict(holder) for holder in holders]
        before = _list_attributes(root)
        states = {key: _describe(value) for key, value in before.items()}
        first_read: dict[tuple[int, str], object] = {}

        def read(module: nn.Module, name: str) -> Any:
            own = object.__getattribute__(module, "__dict__")
            first_read.setdefault((id(own), name), own.get(name, own.get("_buffers", {}).get(name)))
            return object.__getattribute__(module, name)

        try:
            reading = mock.patch.object(nn.Module, "__getattribute__", read)
            with reading if self.notes_reads else contextlib.nullcontext():
                yield
            for (path, name), new in _list_attributes(root).items():
                old = before.get((path, name))
                if isinstance(old, Tensor) and isinstance(new, Tensor):
                    self.replaced |= {} if new is old else {f"{path}.{name}": new}
                elif path in modules and _describe(new) != states.get((path, name), "None"):
                    was_read = first_read.get((id(vars(modules[path])), name), self) is old
                    self.forgotten += [f"{path}.{name}"] * (was_read or not self.notes_reads)
        finally:
            for holder, copy in zip(holders, copies, strict=True):
                holder.clear()
                holder.update(copy)
