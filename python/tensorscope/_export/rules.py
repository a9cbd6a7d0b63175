"""What a rule of the table is: a function from an ATen call to the script's text for it."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import torch

from .syntax import Code, Lacking, call, show

# They say where a tensor is kept or how fast it is computed, which the engine decides.
PASSED_OVER = {
    *("device", "layout", "pin_memory", "memory_format", "non_blocking", "generator", "implicit"),
    *("cudnn_enabled", "cudnn_enable", "sparse", "sparse_grad", "half_to_float", "requires_grad"),
    *("path", "compute_mode", "stable", "unsafe", "driver"),
}
WINDOW = {"kernel_size", "stride", "padding", "dilation", "output_padding"}


class Call(SimpleNamespace):
    """An operation's arguments by their names in its schema. `given` has those not at default."""

    name: str
    given: dict[str, Any]
    required: list[str]
    leading: list[str]  # optional tensors that follow those without a gap
    result: Any  # as traced

    def plain(self, name: str | None = None, **changes: Any) -> Code:
        """The same call in the script. A keyword adds or changes an argument; ... removes it."""
        given = {key: value for key, value in (self.given | changes).items() if value is not ...}
        arguments = []
        for key in list(given):
            if key not in self.required and key not in self.leading:
                break
            arguments.append(given.pop(key))
        return call(name or self.name, *arguments, **given)

    def refuse(self, *names: str) -> None:
        for name in names:
            if self.given.get(name, False) is not False:
                raise Lacking(f"with {name}={show(self.given[name])}")

    @property
    def typed(self) -> dict[str, Any]:
        return {} if self.result.dtype == torch.float32 else {"dtype": self.result.dtype}


Rule = Callable[[Call], str]
RULES: dict[str, Rule] = {}
IN_PLACE: dict[str, Rule] = {}  # for a change that another view of the tensor must see


def rule(names: str) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(names.split(), function))
        return function

    return register


def bind(target: Any, args: Any, kwargs: Any, result: Any) -> Call:
    bound = Call(name=target._opname, given={}, required=[], leading=[], result=result)
    for place, argument in enumerate(target._schema.arguments):
        name, default = argument.name, argument.default_value
        value = args[place] if place < len(args) else kwargs.get(name, default)
        setattr(bound, name, value)
        is_default = (
            argument.has_default_value() and not isinstance(value, Code) and value == default
        )
        if name in WINDOW and isinstance(value, list) and len(set(value)) == 1:
            is_default |= isinstance(default, list) and set(value) == set(default)
            value = value[0]
        if (
            name in PASSED_OVER
            or is_default
            or (value is None and (argument.kwarg_only or name == "padding_idx"))
        ):
            continue
        bound.given[name] = value
        if not argument.has_default_value() and not argument.kwarg_only:
            bound.required.append(name)
        elif name in ("weight", "bias") and len(bound.given) == place + 1:
            bound.leading.append(name)
    return bound
