"""Keeping what PyTorch itself computed in each module."""

import contextlib
import functools
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.hooks import RemovableHandle

from ._arrays import find_tensors, to_host, write_npz, write_safetensors
from ._messages import Error, give_notices, list_some

WRITERS: dict[str, Callable[..., None]] = {".npz": write_npz, ".safetensors": write_safetensors}


def _take_view(tensor: Tensor, base: Tensor) -> Callable[[Tensor], Tensor]:
    """A function from the gradient of `base` to the part of it that `tensor` views."""
    layout = base.shape, base.stride()
    view = tensor.shape, tensor.stride(), tensor.storage_offset() - base.storage_offset()
    return lambda gradient: gradient.new_empty_strided(*layout).copy_(gradient).as_strided(*view)


class _Recorder:
    def __init__(self) -> None:
        self.outputs: dict[str, Tensor] = {}
        self.gradients: dict[str, Tensor] = {}
        self.calls: Counter[str] = Counter()
        self.hooks: list[RemovableHandle] = []
        self.lost: list[str] = []
        # Outputs made within an autograd.Function, as by a reentrant checkpoint. They have no
        # gradient unless the backward pass makes them again. By their names in a first call.
        self.hidden: dict[str, list[str]] = defaultdict(list)
        self.found: set[str] = set()

    def keep_output(self, name: str, module: nn.Module, inputs: object, output: object) -> None:
        if torch._C._current_graph_task_id() >= 0:
            for first, tensor in find_tensors(name, output):
                self.watch_again(self.hidden[first], tensor)
            return
        call = f"{name}[{self.calls[name]}]" if self.calls[name] else name
        self.calls[name] += 1
        is_hidden = not (torch._C._is_fwd_grad_enabled() or torch.is_inference_mode_enabled())
        for key, tensor in find_tensors(call, output):
            first = name + key.removeprefix(call)
            key += "#2" * (key in self.outputs)  # item 0 of a result, beside a module named 0
            self.outputs[key] = to_host(tensor).clone()
            if is_hidden and tensor.is_floating_point():
                self.hidden[first].append(key)
            elif tensor.requires_grad:
                self.watch(key, tensor)

    def watch_again(self, keys: list[str], tensor: Tensor) -> None:
        """Checkpoints run again last first, so its values tell which call of a module this is."""
        keys = [key for key in reversed(keys) if self.outputs[key].shape == tensor.shape]
        if keys and tensor.requires_grad:
            values = to_host(tensor)
            key = min(
                keys,
                key=lambda k: (float((self.outputs[k] - values).abs().nansum()), k in self.found),
            )
            self.found.add(key)
            self.watch(key, tensor)

    def watch(self, key: str, tensor: Tensor) -> None:
        """A change in place takes a view out of the graph, but its base stays there."""
        base: Any = tensor._base
        if base is None or not base.requires_grad or tensor.is_nested:
            self.hook(tensor, functools.partial(self.keep_gradient, key))
            return
        counter, version = tensor.detach(), tensor._version
        counter.data = counter.new_empty(0)  # it still counts the changes, but holds no memory
        take = _take_view(tensor, base) if base.dtype == tensor.dtype else None

        def from_view(gradient: Tensor) -> None:
            if counter._version == version:
                self.keep_gradient(key, gradient)

        def from_base(gradient: Tensor) -> None:
            if counter._version != version and take:
                self.keep_gradient(key, take(gradient))
            elif counter._version != version:
                self.lost.append(key)

        self.hook(tensor, from_view)
        self.hook(base, from_base)

    def hook(self, tensor: Any, keep: Callable[[Tensor], None]) -> None:
        self.hooks.append(tensor.register_hook(lambda grad: None if grad is None else keep(grad)))

    def keep_gradient(self, name: str, gradient: Tensor) -> None:
        key = f"{name}.grad"
        self.gradients[key] = self.gradients.get(key, 0) + to_host(gradient)

    def list_notices(self) -> Iterator[str]:
        unseen = [key for keys in self.hidden.values() for key in keys if key not in self.found]
        if unseen and self.gradients:
            yield (
                f"the record has no gradient for {list_some(unseen)}: autograd does not look "
                "inside a torch.autograd.Function, or a reentrant checkpoint whose inputs have none"
            )
        if self.lost:
            yield (
                f"the record has no gradient for {list_some(self.lost)}: "
                "a view of another type was changed in place"
            )


@contextlib.contextmanager
def record(
    model: nn.Module, path: str | os.PathLike[str], pattern: str | Sequence[str] = "*"
) -> Iterator[None]:
    """Write each module's output within the `with` block, and then their gradients, to a file.

    `path` ends in .npz or .safetensors. `pattern` picks modules by name, as in "layer1.*"; the
    model itself is "output". The file is written even if the block raises an error.
    """
    path = Path(path)
    write = WRITERS.get(path.suffix.lower())
    patterns = [pattern] if isinstance(pattern, str) else pattern
    modules = [(name or "output", module) for name, module in model.named_modules()]
    chosen = [item for item in modules if any(fnmatchcase(item[0], each) for each in patterns)]
    if write is None:
        raise Error(f"{path}: a record's name ends in .npz or .safetensors")
    if not path.parent.is_dir():
        raise Error(f"{path}: there is no such folder")
    if not chosen:
        examples = ", ".join(name for name, _ in modules[:6])
        raise Error(f"no module matches {pattern!r}; the first are named {examples}")

    recorder = _Recorder()
    for name, module in chosen:
        is_namesake = name == "output" and module is not model
        hook = functools.partial(recorder.keep_output, name + "#2" * is_namesake)
        recorder.hooks.append(module.register_forward_hook(hook))
    try:
        yield
    finally:
        for handle in recorder.hooks:
            handle.remove()
        if recorder.outputs:
            write(path, recorder.outputs | recorder.gradients)
    if not recorder.outputs:
        raise Error(f"{path} was not written: none of the modules was called within the block")
    give_notices(list(recorder.list_notices()), depth=2)
