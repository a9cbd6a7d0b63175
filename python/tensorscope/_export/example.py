"""A model with a batch for it, as the user gave them."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn

from .._messages import Error

Loss = Callable[[Any, Any], Tensor]

WRAP = "For another layout, wrap the model or loss_fn: see docs/pytorch.md"


@dataclass
class Example:
    model: nn.Module
    loss_fn: Loss
    arguments: dict[str, Any]  # all of the model's
    by_keyword: bool
    inputs: dict[str, Tensor]  # those with a row for each sample
    target: Tensor | None

    @property
    def tensors(self) -> tuple[Tensor, ...]:
        return (*self.inputs.values(), *([] if self.target is None else [self.target]))

    @property
    def batch_size(self) -> int:
        return len(self.tensors[0])

    def call(self, model: nn.Module, tensors: tuple[Tensor, ...]) -> Any:
        arguments = self.arguments | dict(zip(self.inputs, tensors, strict=False))
        return model(**arguments) if self.by_keyword else model(*arguments.values())


def _describe(value: object) -> str:
    if isinstance(value, Tensor):
        return f"has the shape {tuple(value.shape)}"
    return f"is of type {type(value).__name__}"


def _name_arguments(model: nn.Module, x: Any) -> dict[str, Any]:
    if isinstance(x, Mapping):
        signature = inspect.signature(model.forward)
        try:
            signature.bind(**x)
        except TypeError as error:
            raise Error(
                f"x is a dict, so the model gets {', '.join(map(str, x))} as keywords, but its "
                f"forward takes {', '.join(signature.parameters)} ({error}). {WRAP}"
            ) from None
        return dict(x)
    if not isinstance(x, tuple | list):
        return {"x": x}
    names = list(inspect.signature(model.forward).parameters)
    return {names[i] if len(names) >= len(x) else f"x{i}": value for i, value in enumerate(x)}


def _has_rows(value: object) -> bool:
    return isinstance(value, Tensor) and value.ndim > 0 and len(value) > 0


def make_example(model: nn.Module, x: Any, y: Any, loss_fn: Loss, notices: list[str]) -> Example:
    if not isinstance(model, nn.Module):
        raise Error(f"the model must be a torch.nn.Module, not a {type(model).__name__}")
    if y is not None and not _has_rows(y):
        raise Error(
            f"y must be one tensor with a row for each sample, or None, "
            f"but it {_describe(y)}. {WRAP}"
        )
    model = getattr(model, "_orig_mod", model)  # what torch.compile wrapped
    if isinstance(model, nn.DataParallel | nn.parallel.DistributedDataParallel):
        model = model.module
    for name, module in model.named_modules():
        if type(module).__module__.startswith("torch.jit."):
            raise Error(f"{name or 'the model'} is TorchScript; use the module it was made from")

    arguments = _name_arguments(model, x)
    size = next((len(value) for value in (y, *arguments.values()) if _has_rows(value)), 0)
    inputs = {name: t for name, t in arguments.items() if _has_rows(t) and len(t) == size}
    if not inputs:
        given = [*arguments.items(), *[("y", y)] * (y is not None)]
        found = ", ".join(f"{name} {_describe(value)}" for name, value in given)
        raise Error(
            "x must be a tensor, or a dict or tuple of them, whose first axis counts the samples, "
            f"as y's does, but {found}. {WRAP}"
        )
    for name, value in arguments.items():
        if name not in inputs and isinstance(value, Tensor | list | tuple | Mapping):
            notices.append(f"{name} is no tensor with a row for each sample, so it stays as given")
    return Example(model, loss_fn, arguments, isinstance(x, Mapping), inputs, y)
