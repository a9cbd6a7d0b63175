"""What torch.export would miss or refuse, said in a way that it follows."""

import contextlib
import inspect
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from unittest import mock

import torch
from torch import Tensor, nn
from torch.fx.experimental.symbolic_shapes import free_unbacked_symbols
from torch.utils import _pytree
from torch.utils.checkpoint import CheckpointFunction

from .._messages import Error
from .example import Example
from .places import Place
from .snapshot import is_dense

_DATA: Any = Tensor.data
_REQUIRES_GRAD: Any = Tensor.requires_grad


def _checkpoint(function: Any, _keeps_random_state: bool, *args: Any) -> Any:
    """As in PyTorch, nothing inside has a gradient unless an argument has."""
    has_gradient = any(isinstance(arg, Tensor) and arg.requires_grad for arg in args)
    with contextlib.nullcontext() if has_gradient else torch.no_grad():
        return function(*args)


def _inference_mode(is_on: bool) -> Any:
    return torch.no_grad() if is_on else torch.enable_grad()


def _free_len(value: Any) -> Any:
    """Python's len() must give an int, which would fix the batch size."""
    return value.shape[0] if isinstance(value, Tensor) and value.ndim else len(value)


@contextlib.contextmanager
def patching(example: Example) -> Iterator[None]:
    """Replaces, for a while, what a TorchFunctionMode does not get to see."""
    callers: list[Any] = [*example.model.modules(), example.loss_fn]
    functions = [inspect.unwrap(getattr(each, "forward", each)) for each in callers]
    functions += filter(inspect.isfunction, (v for m in callers[:-1] for v in vars(m).values()))
    with contextlib.ExitStack() as undo:
        undo.enter_context(mock.patch.object(CheckpointFunction, "apply", _checkpoint))
        undo.enter_context(mock.patch.object(torch._C, "_InferenceMode", _inference_mode))
        for names in (getattr(function, "__globals__", {}) for function in functions):
            if "len" not in names and not names.get("__name__", "torch.").startswith("torch."):
                names["len"] = _free_len
                undo.callback(names.pop, "len")
        yield


def _gaussian_loss(
    mean: Tensor, target: Tensor, var: Any, full: bool, eps: float, reduction: str
) -> Tensor:
    """PyTorch's own branches on the values of `var`."""
    var = var if isinstance(var, Tensor) else torch.full_like(mean, var)
    var = var.unsqueeze(-1) if var.ndim < mean.ndim else var
    torch._assert_async((var < 0).any().logical_not(), "gaussian_nll_loss got a negative variance")
    var = var.detach().clamp(min=eps) + (var - var.detach())
    loss: Tensor = (var.log() + (mean - target).square() / var + full * math.log(math.tau)) / 2
    return loss if reduction == "none" else loss.mean() if reduction == "mean" else loss.sum()


def _match_rows(tensors: list[Tensor]) -> None:
    """Two masks pick as many rows, if a loss compares those. The engine checks the sizes again."""
    sizes = [t.shape[0] for t in tensors if t.ndim and free_unbacked_symbols(t.shape[0])]
    for size in sizes[1:]:
        torch._check(size == sizes[0])


def _list_tensors(root: nn.Module) -> Iterator[tuple[str, Tensor]]:
    yield from root.named_parameters(remove_duplicate=False)
    yield from root.named_buffers(remove_duplicate=False)


class StandIns:
    """Makes the calls of one pass. It knows tensors by their ids, so it holds on to them."""

    def __init__(self, root: nn.Module) -> None:
        self._originals = dict(_list_tensors(root))
        self._names: dict[int, str] = {}
        self._traced: dict[int, Tensor] = {}  # by the original, which a closure may hold
        self._frozen: dict[int, Tensor] = {}
        self._aliases: dict[int, list[tuple[Tensor, Tensor]]] = defaultdict(list)
        self._stale: dict[int, Place] = {}  # aliases of values that `x.data = ...` overwrote
        self.requires_grad: dict[str, bool] = {}  # what the pass last set, by parameter

    def begin(self, root: nn.Module) -> None:
        """`root` now has the tensors that the pass works on."""
        self._names = {id(parameter): name for name, parameter in root.named_parameters()}
        self._traced = {id(self._originals[name]): now for name, now in _list_tensors(root)}

    def call(self, func: Any, args: Any, kwargs: Any, place: Place) -> Any:
        if any(id(leaf) in self._traced for leaf in _pytree.tree_leaves((args, kwargs))):
            args, kwargs = _pytree.tree_map(lambda t: self._traced.get(id(t), t), (args, kwargs))
        tensors = [t for t in _pytree.tree_leaves((args, kwargs)) if isinstance(t, Tensor)]
        if func in (Tensor.requires_grad_, _REQUIRES_GRAD.__set__) and (
            id(args[0]) in self._names or isinstance(args[0], nn.Parameter)
        ):
            return self._set_requires_grad(*args, **kwargs)
        if func is torch._C._set_grad_enabled and not torch._C._is_fwd_grad_enabled():
            # In the forward of an autograd.Function. The graph would never turn them back on.
            with torch._C.DisableTorchFunction():
                return func(*args, **kwargs)
        if not all(map(is_dense, tensors)):
            raise Error(f"{place} uses a sparse tensor; Tensorscope needs its to_dense() instead")
        if func == _DATA.__set__:
            self._check_fresh(tensors[1:])
            return self._set_data(args[0], args[1], place)
        if func in (_DATA.__get__, Tensor.detach):
            self._check_fresh(tensors)
            self._aliases[id(args[0])].append((args[0], alias := args[0].detach()))
            return alias

        if any(id(tensor) in self._frozen for tensor in tensors):
            args, kwargs = _pytree.tree_map_only(
                Tensor, lambda t: t.detach() if id(t) in self._frozen else t, (args, kwargs)
            )
        if getattr(func, "__name__", "").endswith(("_loss", "entropy", "_with_logits", "kl_div")):
            _match_rows(tensors)
        func = _gaussian_loss if func is nn.functional.gaussian_nll_loss else func
        result = func(*args, **kwargs)
        if any(isinstance(leaf, Tensor) for leaf in _pytree.tree_leaves(result)):
            self._check_fresh(tensors)
        return result

    def _set_requires_grad(self, parameter: Tensor, requires_grad: bool = True) -> Tensor:
        self._frozen.pop(id(parameter), None)
        self._frozen |= {} if requires_grad else {id(parameter): parameter}
        if id(parameter) in self._names:
            self.requires_grad[self._names[id(parameter)]] = requires_grad
        return parameter

    def _set_data(self, tensor: Tensor, new: Tensor, place: Place) -> None:
        if not any(alias is new for _, alias in self._aliases[id(tensor)]):
            self._stale |= {id(alias): place for _, alias in self._aliases[id(tensor)]}
            tensor.detach().copy_(new.detach())

    def _check_fresh(self, tensors: list[Tensor]) -> None:
        for tensor in tensors:
            if id(tensor) in self._stale:
                raise Error(
                    f"{self._stale[id(tensor)]} assigns to .data, and the old .data is used later, "
                    "which a script cannot do; compute with w + (new - w).detach() instead"
                )
