"""Keeping what PyTorch itself computed in each module."""

import contextlib
import functools
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.utils.hooks import RemovableHandle

from ._arrays import find_tensors, to_host, write_npz, write_safetensors
from ._messages import Error


class _Recorder:
    def __init__(self) -> None:
        self.outputs: dict[str, Tensor] = {}
        self.gradients: dict[str, Tensor] = {}
        self.calls: Counter[str] = Counter()
        self.hooks: list[RemovableHandle] = []

    def keep_output(self, name: str, module: nn.Module, inputs: object, output: object) -> None:
        # Checkpointing runs modules again during the backward pass.
        if torch._C._current_graph_task_id() >= 0:
            return
        call = f"{name}[{self.calls[name]}]" if self.calls[name] else name
        self.calls[name] += 1
        for key, tensor in find_tensors(call, output):
            key += "#2" * (key in self.outputs)  # item 0 of a result, beside a module named 0
            self.outputs[key] = to_host(tensor).clone()
            if tensor.requires_grad:
                self.hooks.append(tensor.register_hook(functools.partial(self.keep_gradient, key)))  # type: ignore[no-untyped-call]

    def keep_gradient(self, name: str, gradient: Tensor | None) -> None:
        if gradient is not None:
            key = f"{name}.grad"
            self.gradients[key] = self.gradients.get(key, 0) + to_host(gradient)


@contextlib.contextmanager
def record(
    model: nn.Module, path: str | os.PathLike[str], pattern: str | Sequence[str] = "*"
) -> Iterator[None]:
    """Write each module's output within the `with` block, and then their gradients, to a file.

    `path` ends in .npz or .safetensors. `pattern` picks modules by name, as in "layer1.*"; the
    model itself is "output". The file is written even if the block raises an error.
    """
    path = Path(path)
    write = {".npz": write_npz, ".safetensors": write_safetensors}.get(path.suffix.lower())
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
        hook = functools.partial(recorder.keep_output, name)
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
