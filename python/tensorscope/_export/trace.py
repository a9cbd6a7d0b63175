"""Getting one graph of the model and its loss from `torch.export`."""

import contextlib
import io
import logging
import sys
import traceback
import warnings
from collections import defaultdict
from collections.abc import Iterator
from types import FrameType
from typing import Any

import torch
from torch import Tensor, nn
from torch._subclasses.fake_tensor import DataDependentOutputException, DynamicOutputShapeException
from torch.export import Dim, ExportedProgram
from torch.fx.experimental.proxy_tensor import get_proxy_mode
from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode
from torch.overrides import TorchFunctionMode

from .._arrays import parts_of
from .._messages import Error
from .attributes import Attributes
from .example import Example
from .places import Finder, Line, Place
from .snapshot import restoring
from .stand_ins import StandIns, patching

Answers = dict[Line | None, list[bool]]  # what each `if` on a tensor gave, in turn

BATCH_SIZES = (*range(2, 70), 127, 128, 257, 1024)  # a free batch size is one that takes these


class Trace(TorchFunctionMode):
    """One pass of the model and its loss. It notes the place of each operation.

    The program returns the loss, then the output's tensors, then those of `attributes.replaced`.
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
        self.attributes = Attributes()
        self.step = _make_step(self)
        self.stand_ins = StandIns(self.step)
        self.failure: Place | None = None  # where the pass raised an error
        self.is_free = False  # of the example's batch size
        self._is_loss = False
        self._outermost: FrameType | None = None

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if torch.compiler.is_dynamo_compiling():
            return func(*args, **(kwargs or {}))
        place = self.finder.find(sys._getframe(1), self._outermost, self._is_loss)
        if func is Tensor.register_hook:
            self.finder.own_gradients.setdefault("a hook", place)
        if func is Tensor.__bool__:
            result = self._answer(args[0], place)
        else:
            result = self.stand_ins.call(func, args, kwargs or {}, place)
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

    def run(self, step: Any, tensors: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        example, found = self.example, list[Tensor]()
        self._outermost = sys._getframe()
        self.stand_ins.begin(step)
        with patching(example), self.attributes.watching(step), self:
            try:
                output = example.call(step.model, tensors)
                self.output = _number_tensors(output, found)
                # An operation of the loss that returns its argument would take over its node.
                found = [torch.ops.aten.alias(tensor) for tensor in found]
                self._is_loss = True
                loss = example.loss_fn(output, None if example.target is None else tensors[-1])
            except Exception as error:
                *_, (frame, _) = traceback.walk_tb(error.__traceback__)
                self.failure = self.finder.find(frame, self._outermost, self._is_loss)
                raise
        if not isinstance(loss, Tensor) or loss.numel() != 1:
            raise Error("loss_fn must return a tensor of one number")
        return (loss, *found, *self.attributes.replaced.values())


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
            return trace.run(self, tensors)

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


def _export(trace: Trace, is_free: bool) -> None:
    example = trace.example
    # PyTorch takes a size of 1 for a constant, and one tensor given twice for one input.
    times = 2 if is_free and example.batch_size == 1 else 1
    tensors = tuple(torch.cat([tensor.detach()] * times) for tensor in example.tensors)
    shapes = [tuple({0: Dim.AUTO} for _ in tensors)] if is_free else None
    with restoring(example.model, example.loss_fn):
        trace.program = torch.export.export(
            trace.step, (tensors,), dynamic_shapes=shapes, strict=False
        )
    trace.is_free = is_free and _takes_any_batch(trace.program, len(tensors))


def _run_for_real(example: Example, notes_reads: bool = False) -> Trace:
    trace = Trace(example, {})
    trace.attributes = Attributes(notes_reads)
    tensors = (*trace.step.named_parameters(), *trace.step.named_buffers())
    copies = {name: tensor.clone() for name, tensor in tensors}
    inputs = tuple(tensor.detach().clone() for tensor in example.tensors)
    with restoring(example.model, example.loss_fn):
        torch.func.functional_call(trace.step, copies, (inputs,))
    return trace


def list_forgotten(trace: Trace) -> list[str]:
    """The attributes that carry something from step to step, which the script cannot."""
    if not trace.attributes.forgotten:
        return []
    with quietly(), _in_plain_modes(trace.example):
        return _run_for_real(trace.example, notes_reads=True).attributes.forgotten


def _explain(error: Exception, place: Place | None) -> str:
    reason = str(error).strip().partition("\n")[0]
    if isinstance(error, DataDependentOutputException | DynamicOutputShapeException):
        reason = f"its operation {error.func} needs values, and tracing knows only shapes"
    elif isinstance(error, GuardOnDataDependentSymNode):
        reason = (
            "it needs a number or a size that depends on a tensor's values, and tracing knows "
            "only shapes. In place of float(t) or int(t), compute with the tensor itself"
        )
    return f"torch.export cannot trace {place or 'this model'}: {reason}"


def trace_example(example: Example, may_be_free: bool = True) -> Trace:
    """Leaves the batch size free if it can. An `if` on values takes the example's branch."""
    with quietly(), _in_plain_modes(example):
        answers: Answers = {}
        while True:
            trace = Trace(example, answers)
            try:
                _export(trace, may_be_free)
                if trace.is_free or not may_be_free:
                    return trace
            except Error:
                raise
            except Exception as error:
                # This also raises the model's own errors as they are, if it does not run at all.
                if not answers:
                    answers = {None: []} | _run_for_real(example).answers
                    if isinstance(error, GuardOnDataDependentSymNode):
                        continue
                if not may_be_free:
                    raise Error(_explain(error, trace.failure)) from error
            may_be_free = False
