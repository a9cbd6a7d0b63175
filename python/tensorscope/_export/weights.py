"""The model's tensors: how the script declares them, and what goes into the file beside it."""

import itertools
from collections import defaultdict
from collections.abc import Iterator

import torch
from torch import Tensor, nn

from .._arrays import to_host
from .._messages import Error
from .example import Example
from .snapshot import has_memory
from .syntax import Code, call, find_name, infix, show, wrap

MOST_WRITTEN = 8  # a constant of more elements than this goes into the file


def _make_like(tensor: Tensor, value: float = 0) -> Code:
    typed = {} if tensor.dtype == torch.float32 else {"dtype": tensor.dtype}
    return call("ones" if value else "zeros", *(tensor.shape or [[]]), **typed)


def _find_storage(tensor: Tensor) -> object:
    """Equal for tensors that are views of one."""
    is_stored = has_memory(tensor) and tensor.numel()
    return (tensor.device, tensor.untyped_storage().data_ptr()) if is_stored else id(tensor)


def _find_end(tensor: Tensor) -> int:
    last = sum((size - 1) * step for size, step in zip(tensor.shape, tensor.stride(), strict=True))
    return tensor.data_ptr() + (last + 1) * tensor.element_size()


def _overlap(a: Tensor, b: Tensor) -> bool:
    """Of one storage. Two blocks of a matrix's columns have one range, but no element in common."""
    start, end = min(a.data_ptr(), b.data_ptr()), max(_find_end(a), _find_end(b))
    if a.data_ptr() >= _find_end(b) or b.data_ptr() >= _find_end(a):
        return False
    if a.element_size() != b.element_size():
        return True
    marks = torch.zeros((end - start) // a.element_size(), dtype=torch.bool)
    first, second = (
        marks.as_strided(t.shape, t.stride(), (t.data_ptr() - start) // t.element_size())
        for t in (a, b)
    )
    first.fill_(True)
    return bool(second.any())


class Weights:
    """`state_dict` has what the model saves, and `constants` all else that it uses."""

    def __init__(self, example: Example, alias: str, optimized: set[Tensor] | None) -> None:
        """`optimized` has the optimiser's tensors, if there is one."""
        self.example, self.alias, self.optimized = example, alias, optimized
        self.requires_grad: dict[int, bool] = {}  # by id, where a pass sets it
        self.changing: set[int] = set()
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
        if "lifted_tensor" in name:  # PyTorch gives the .data of a parameter that a closure holds
            outside = (self.optimized or set()) - set(self.state.values())
            sharers = (each for each in outside if _find_storage(each) == _find_storage(tensor))
            tensor = next((each for each in sharers if each.is_set_to(tensor)), tensor)
        self.changing |= {id(tensor)} if may_change else set()
        if id(tensor) in self.places:
            return self.places[id(tensor)]
        if _find_storage(tensor) in map(_find_storage, self.example.tensors):
            raise Error(
                "the model or loss_fn holds on to the example x or y, or to a tensor that shares "
                "their memory, which would be the same in every batch; use only their arguments, "
                "or a clone() if it is meant to stay"
            )
        is_plain = not may_change and not self._is_parameter(tensor)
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

    def _is_parameter(self, tensor: Tensor) -> bool:
        is_meant = isinstance(tensor, nn.Parameter) or tensor in (self.optimized or set())
        return is_meant and (tensor.is_floating_point() or tensor.is_complex())

    def is_trained(self, tensor: Tensor) -> bool:
        is_optimized = self.optimized is None or tensor in self.optimized
        has_gradient = self.requires_grad.get(id(tensor), tensor.requires_grad)
        return self._is_parameter(tensor) and is_optimized and has_gradient

    def list_untied(self) -> Iterator[tuple[str, str]]:
        """Pairs of tensors that change together in PyTorch, since they share memory."""
        storages = defaultdict(list)
        for key, tensor in self.list_stored().items():
            storages[_find_storage(tensor)].append((key, tensor))
        for sharers in storages.values():
            for (key, a), (other, b) in itertools.combinations(sharers, 2):
                if any(self.is_trained(t) or id(t) in self.changing for t in (a, b)) and _overlap(
                    a, b
                ):
                    yield key, other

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
                lines.append(f"    {show(key)}: {self._as_parameter(text, tensor)},")
            else:
                tied.append(infix(Code.of(f"{self.alias}[{show(key)}]"), "=", place))
        lines += ["}", f"{self.alias} = state_dict", *tied]
        if self.constants:
            lines += ["", "# The model uses these too, but does not save them.", "constants = {"]
            for key, tensor in self.constants.items():
                text = self._as_parameter(_make_like(tensor), tensor)
                lines += wrap(f"{show(key)}: {text},", "    ")
            lines.append("}")
        return lines

    def _as_parameter(self, text: Code, tensor: Tensor) -> Code:
        if not self._is_parameter(tensor):
            return text
        made = call("param", text)
        return made if self.is_trained(tensor) else call(".requires_grad_", made, False)
