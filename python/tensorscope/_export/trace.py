"""Getting one graph of the model and its loss from `torch.export`."""

import contextlib
import inspect
import io
import logging
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from types import FrameType
from typing import Any

import torch
from torch import Tensor, nn
from torch.export import Dim, ExportedProgram
from torch.fx.experimental.proxy_tensor import get_proxy_mode
from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode
from torch.overrides import TorchFunctionMode

from .._arrays import parts_of
from .._messages import Error
from .example import Example
from .places import Finder, Line, Place

Answers = dict[Line | None, list[bool]]  # what each `if` on a tensor gave, in turn

BATCH_SIZES = (*range(2, 70), 127, 128, 257, 1024)  # a free batch size is one that takes these


# Export does not see what is done through `x.data`.
_DATA: Any = Tensor.data
_STAND_INS = {
    _DATA.__get__: Tensor.detach,
    _DATA.__set__: lambda x, new: x.detach().copy_(new.detach()),
}


class Trace(TorchFunctionMode):
    """One pass of the model and its loss. It notes the place of each operation.

    The program returns the loss, then the output's tensors, then the values of `replaced`.
    """

    program: ExportedProgram

    def __init__(self, example: Example, answers: Answers) -> None:
        super().__init__()
        self.example = example
        self.finder = Finder(example.model)
        self.answers = defaultdict(list, {line: list(said) for line, said in answers.items()})
        self.places: list[Place] = []  # a node's meta has its index
        self.branches: dict[Line | None, Place] = {}  # where an answer was used
        self.output: object = None  # tuples and dictionaries of the output's tensors' numbers
        self.replaced: list[str] = []  # buffers and attributes that were assigned to
        self.is_free = False  # of the example's batch size
        self._is_loss = False
        self._outermost: FrameType | None = None

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if torch.compiler.is_dynamo_compiling():
            return func(*args, **(kwargs or {}))
        func = _STAND_INS.get(func, func)
        place = self.finder.find(sys._getframe(1), self._outermost, self._is_loss)
        if func is Tensor.register_hook:
            self.finder.own_gradients.setdefault("a hook", place)
        is_question = func is Tensor.__bool__
        result = self._answer(args[0], place) if is_question else func(*args, **(kwargs or {}))
        if mode := get_proxy_mode():
            for node in reversed(mode.tracer.graph.nodes):
                if "place" in node.meta.setdefault("custom", {}):
                    break
                node.meta["custom"] = {"place": len(self.places)}
            self.places.append(place)
        return result

    def _answer(self, question: Tensor, place: Place) -> bool:
        said = self.answers[place.origin]
        if not isinstance(question, torch._subclasses.FakeTensor):
            said.append(bool(question))
            return said[-1]
        if not said:
            return bool(question)
        self.branches[place.origin] = place
        holds = question.bool() if said[0] else question.logical_not()
        torch._assert_async(holds, f"export saw only the other branch of {place.origin}")
        return said.pop(0)

    def run(self, model: nn.Module, tensors: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        example, found, before = self.example, list[Tensor](), _list_state(model)
        self._outermost = sys._getframe()
        with _keeping_attributes(model), self:
            output = example.call(model, tensors)
            self.output = _number_tensors(output, found)
            # An operation of the loss that returns its argument would take over its node.
            found = [torch.ops.aten.alias(tensor) for tensor in found]
            self._is_loss = True
            loss = example.loss_fn(output, None if example.target is None else tensors[-1])
            after = _list_state(model)
        if not isinstance(loss, Tensor) or loss.numel() != 1:
            raise Error("loss_fn must return a tensor of one number")
        self.replaced = [key for key in before if key in after and after[key] is not before[key]]
        return (loss, *found, *(after[key] for key in self.replaced))


@contextlib.contextmanager
def _keeping_attributes(model: nn.Module) -> Iterator[None]:
    holders = [each for module in model.modules() for each in (vars(module), module._buffers)]
    copies = [dict(holder) for holder in holders]
    try:
        yield
    finally:
        for holder, copy in zip(holders, copies, strict=True):
            holder.clear()
            holder.update(copy)


@contextlib.contextmanager
def _with_free_len(example: Example) -> Iterator[None]:
    """Python's len() must give an int, which would fix the batch size. So the user's files get
    another for a while."""

    def free_len(value: Any) -> Any:
        return value.shape[0] if isinstance(value, Tensor) and value.ndim else len(value)

    callers: list[Any] = [*example.model.modules(), example.loss_fn]
    functions = [inspect.unwrap(getattr(each, "forward", each)) for each in callers]
    with contextlib.ExitStack() as undo:
        for names in (getattr(function, "__globals__", {}) for function in functions):
            if "len" not in names and not names.get("__name__", "torch.").startswith("torch."):
                names["len"] = free_len
                undo.callback(names.pop, "len")
        yield


def _list_state(model: nn.Module) -> dict[str, Tensor]:
    return {
        f"{path}.{name}": value
        for path, module in model.named_modules(prefix="model")
        for holder in (vars(module), module._buffers)
        for name, value in holder.items()
        if isinstance(value, Tensor)
    }


def _number_tensors(value: object, found: list[Tensor]) -> object:
    if isinstance(value, Tensor):
        found.append(value)
        return len(found) - 1
    parts = {key: _number_tensors(part, found) for key, part in (parts_of(value) or {}).items()}
    if list(parts) == list(range(len(parts))):
        return tuple(parts.values()) or None
    return {str(key): part for key, part in parts.items() if part is not None}


def _make_step(trace: Trace) -> nn.Module:
    class Step(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model, self.loss_fn = trace.example.model, trace.example.loss_fn

        def forward(self, tensors: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
            return trace.run(self.model, tensors)

    return Step()


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Without the pages that PyTorch prints about an attempt that fails."""
    level = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(), contextlib.redirect_stderr(io.StringIO()):
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(level)


@contextlib.contextmanager
def _in_plain_modes(example: Example) -> Iterator[None]:
    with (
        torch.inference_mode(False),
        torch.enable_grad(),
        torch.autocast(example.tensors[0].device.type, enabled=False),
        torch.random.fork_rng(devices=[]),
    ):
        yield


def _takes_any_batch(program: ExportedProgram, count: int) -> bool:
    inputs = program.graph.find_nodes(op="placeholder")[-count:]
    sizes = [node.meta["val"].shape[0] for node in inputs]
    if not all(isinstance(size, torch.SymInt) for size in sizes):
        return False
    shapes = sizes[0].node.shape_env
    symbols = set().union(*(size.node._expr.free_symbols for size in sizes))
    return all(
        bool(guard.subs(dict.fromkeys(symbols, size)))
        for guard in {guard.expr for guard in shapes.guards if guard.expr.free_symbols <= symbols}
        for size in BATCH_SIZES
    )


def _export(example: Example, answers: Answers, is_free: bool) -> Trace:
    # PyTorch takes a size of 1 for a constant, and one tensor given twice for one input.
    times = 2 if is_free and example.batch_size == 1 else 1
    tensors = tuple(torch.cat([tensor.detach()] * times) for tensor in example.tensors)
    shapes = [tuple({0: Dim.AUTO} for _ in tensors)] if is_free else None
    trace = Trace(example, answers)
    trace.program = torch.export.export(
        _make_step(trace), (tensors,), dynamic_shapes=shapes, strict=False
    )
    trace.is_free = is_free and _takes_any_batch(trace.program, len(tensors))
    return trace


def _run_for_real(example: Example) -> Answers:
    trace = Trace(example, {})
    step = _make_step(trace)
    tensors = (*step.named_parameters(), *step.named_buffers())
    copies = {name: tensor.clone() for name, tensor in tensors}
    torch.func.functional_call(step, copies, (example.tensors,))
    return trace.answers


def trace_example(example: Example, may_be_free: bool = True) -> Trace:
    """Leaves the batch size free if it can. An `if` on values takes the example's branch."""
    with quietly(), _in_plain_modes(example), _with_free_len(example):
        answers: Answers = {}
        while True:
            try:
                trace = _export(example, answers, may_be_free)
                if trace.is_free or not may_be_free:
                    return trace
            except Exception as error:
                # This also raises the model's own errors as they are, if it does not run at all.
                if not answers:
                    answers = {None: []} | _run_for_real(example)
                    if isinstance(error, GuardOnDataDependentSymNode):
                        continue
                if not may_be_free:
                    reason = str(error).strip().partition("\n")[0]
                    raise Error(f"torch.export cannot trace this model: {reason}") from error
            may_be_free = False
