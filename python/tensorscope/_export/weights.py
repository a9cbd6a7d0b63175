"""The model's tensors: how the script declares them, and what goes into the file beside it."""

import torch
from torch import Tensor, nn

from .._arrays import to_host
from .._messages import Error
from .example import Example
from .syntax import Code, call, find_name, infix, show, wrap

MOST_WRITTEN = 8  # a constant of more elements than this goes into the file


def _make_like(tensor: Tensor, value: float = 0) -> Code:
    typed = {} if tensor.dtype == torch.float32 else {"dtype": tensor.dtype}
    return call("ones" if value else "zeros", *(tensor.shape or [[]]), **typed)


class Weights:
    """`state_dict` has what the model saves, and `constants` all else that it uses."""

    def __init__(self, example: Example, alias: str) -> None:
        self.example, self.alias = example, alias
        state = example.model.state_dict(keep_vars=True)
        self.state = {key: value for key, value in state.items() if isinstance(value, Tensor)}
        self.constants: dict[str, Tensor] = {}
        self.places: dict[int, Code] = {}
        for key, tensor in self.state.items():
            if nn.parameter.is_lazy(tensor):
                raise Error(f"{key} has no shape yet: call the model once before exporting it")
            self.places.setdefault(id(tensor), Code.of(f"{alias}[{show(key)}]"))

    def refer_to(self, name: str, tensor: Tensor, may_change: bool) -> Code:
        """`name` is PyTorch's for it, which is seldom of use for a constant."""
        if id(tensor) in self.places:
            return self.places[id(tensor)]
        if any(tensor.numel() and tensor.is_set_to(each) for each in self.example.tensors):
            raise Error(
                "the model or loss_fn holds on to the example x or y itself, which would be the "
                "same in every batch; use only their arguments"
            )
        is_plain = not may_change and not isinstance(tensor, nn.Parameter)
        if is_plain and 0 < tensor.numel() <= MOST_WRITTEN and "lifted_tensor" in name:
            typed = {} if tensor.dtype == torch.float32 else {"dtype": tensor.dtype}
            return call("tensor", tensor.tolist(), **typed)
        for key, known in self.constants.items() if is_plain else ():
            is_alike = known.dtype == tensor.dtype and key.startswith("constant")
            if is_alike and to_host(known).equal(to_host(tensor)):
                return self.places[id(known)]

        key = name.removeprefix("model.")
        if "lifted_tensor" in key or key in self.constants:
            key = find_name("constant" if is_plain else key, self.constants.__contains__)
        self.constants[key] = tensor
        self.places[id(tensor)] = Code.of(f"constants[{show(key)}]")
        return self.places[id(tensor)]

    def list_stored(self) -> dict[str, Tensor]:
        """What the file holds. A tied tensor is there once."""
        firsts = {id(tensor): (key, tensor) for key, tensor in reversed(self.state.items())}
        stored = {key: t for key, t in self.state.items() if firsts[id(t)][0] == key}
        return stored | {f"constants.{key}": tensor for key, tensor in self.constants.items()}

    def declare(self) -> list[str]:
        lines, tied = ["state_dict = {"], []
        for key, tensor in self.state.items():
            place = self.places[id(tensor)]
            if place == f"{self.alias}[{show(key)}]":
                text = _make_like(tensor, key.endswith("running_var"))
                lines.append(f"    {show(key)}: {_as_parameter(text, tensor)},")
            else:
                tied.append(infix(Code.of(f"{self.alias}[{show(key)}]"), "=", place))
        lines += ["}", f"{self.alias} = state_dict", *tied]
        if self.constants:
            lines += ["", "# The model uses these too, but does not save them.", "constants = {"]
            for key, tensor in self.constants.items():
                text = _as_parameter(_make_like(tensor), tensor)
                lines += wrap(f"{show(key)}: {text},", "    ")
            lines.append("}")
        return lines


def _as_parameter(text: Code, tensor: Tensor) -> Code:
    if not isinstance(tensor, nn.Parameter) or not (
        tensor.is_floating_point() or tensor.is_complex()
    ):
        return text
    made = call("param", text)
    return made if tensor.requires_grad else call(".requires_grad_", made, False)
