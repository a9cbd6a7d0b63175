"""Turning a PyTorch model into a script.

`trace` gets a graph from torch.export, `flatten` and `simplify` tidy it, `functions` and `entries`
write it by the `table` of operations, and `script` joins training and evaluation.
"""

import builtins
import contextlib
import os
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from .._arrays import read_writer, replacing, write_safetensors
from .._messages import Error, give_notices, list_some
from .entries import Program, write_program
from .example import Example, Loss, make_example
from .places import Place
from .script import HELPERS, Linker
from .snapshot import Snapshot, restoring
from .syntax import WIDTH, comment, find_name, list_called, show
from .table import FUNCTIONS
from .trace import Trace, list_forgotten, trace_example
from .weights import Weights

Moments = dict[Tensor, dict[str, Tensor]]  # an optimiser's, for each tensor that it updates

WRITER = "tensorscope.export"
MOST_PLACES = 3  # named for each operation that is lacking

# Names that the script's own variables must leave alone, and those that its functions should.
READ = {"constants", "training", "torch", "math", "no_grad"}  # which no input may hide either
GLOBALS = READ | {"state_dict", "starting_weights", "traced_batch_size", "module", "forward"}
GLOBALS |= {"step", "track", "classes"}
KNOWN = {*dir(builtins), *dir(torch), *dir(nn.functional), "loss", "param", "output"}


@contextlib.contextmanager
def _evaluating(model: nn.Module, notices: list[str]) -> Iterator[None]:
    has_own = any(
        getattr(getattr(module, name), "__func__", None) is not getattr(nn.Module, name)
        for module in model.modules()
        for name in ("train", "eval")
    )
    with restoring(model):
        # A trial, since the script has one set of weights for both modes.
        trial = Snapshot(model, with_weights=True) if has_own else None
        try:
            model.eval()
        finally:
            changes_tensors = trial and trial.restore()
        if changes_tensors:
            notices.append(
                "the model's own train() or eval() changes tensors, as in merging weights; "
                "validation leaves it out, and only sets each module's `training` to False"
            )
            for module in model.modules():
                module.training = False
        else:
            model.eval()
        yield


def _check_inputs(example: Example, taken: set[str]) -> None:
    for name in example.inputs:
        if find_name(name, taken.__contains__) != name:
            raise Error(f"an input cannot be named {name!r} in this script; rename the argument")


def _check_lacking(lacking: dict[str, list[Place]]) -> None:
    lines = []
    for name, places in lacking.items():
        distinct = list(dict.fromkeys(map(str, places)))
        more = f", and {len(distinct) - MOST_PLACES} more" * (len(distinct) > MOST_PLACES)
        lines.append(f"\n  {name}, in {'; '.join(distinct[:MOST_PLACES])}{more}")
    if lines:
        raise Error(f"Tensorscope lacks these operations:{''.join(lines)}")


def _list_notices(trace: Trace, program: Program) -> Iterator[str]:
    if not trace.is_free:
        yield (
            f"the model cannot be traced for any batch size, so it takes only batches of "
            f"{trace.example.batch_size}, and an epoch's short last batch is left out"
        )
    for place in trace.branches.values():
        yield (
            f"{place} branches on a tensor's value; the script has the example's branch, and "
            "stops if a step would take the other"
        )
    for name, place in trace.finder.own_gradients.items():
        yield f"the gradient that {name} computes in {place} is left out; autograd's own is used"
    if program.autocast:
        yield f"autocast in {program.autocast} is left out: operations keep their inputs' types"
    if any(m._backward_hooks or m._backward_pre_hooks for m in trace.example.model.modules()):
        yield "the modules' backward hooks are left out"
    for name in list_forgotten(trace):
        yield (
            f"every step starts with {name} as it is now, though a pass reads and changes it; "
            "the script keeps only state that is a tensor from the start, such as a buffer"
        )


def _list_weight_notices(weights: Weights) -> Iterator[str]:
    hooked = [
        key
        for key, tensor in weights.list_stored().items()
        if tensor._backward_hooks or tensor._post_accumulate_grad_hooks
    ]
    if hooked:
        yield f"the hooks on the gradients of {list_some(hooked)} are left out"
    if untied := [f"{a} with {b}" for a, b in weights.list_untied()]:
        yield (
            f"tensors that share memory are apart in the script: {list_some(untied)}; "
            "to tie weights, use one Parameter in both places"
        )


def write_model(
    example: Example, path: Path, notices: list[str], moments: Moments | None = None
) -> None:
    """Writes the script, and its weights beside it. Given `moments`, only their tensors train."""
    stored = path.with_suffix(".safetensors")
    if stored.exists() and read_writer(stored) != WRITER:
        raise Error(
            f"{stored} is not from an earlier export, and the weights would overwrite it; "
            "give the script another name"
        )
    _check_inputs(example, READ)
    alias, batch = (find_name(wish, example.inputs.__contains__) for wish in ("w", "batch"))
    reserved = GLOBALS | FUNCTIONS | set(HELPERS) | {alias, batch}
    weights = Weights(example, alias, None if moments is None else set(moments))

    trace = trace_example(example)
    for name, flag in trace.stand_ins.requires_grad.items():
        weights.requires_grad[id(trace.step.get_parameter(name))] = flag
    training = evaluation = write_program(trace, weights, batch, reserved)
    _check_lacking(training.lacking)
    notices += _list_notices(trace, training)
    if any(module.training for module in example.model.modules()):
        try:
            with _evaluating(example.model, notices):
                other = trace_example(example, trace.is_free)
                if other.is_free != trace.is_free:
                    raise Error("it cannot be traced for any batch size")
                program = write_program(other, weights, batch, reserved)
            _check_lacking(program.lacking)
            evaluation = program
        except Exception as error:  # whatever the user's loss makes of another output
            notices.append(f"validation stays in training mode, for in evaluation mode: {error}")

    body = [statement.text for statement in training.forward.body + evaluation.forward.body]
    _check_inputs(example, list_called((text for text in body if text[0] != "#"), reserved))
    notices += _list_weight_notices(weights)

    heading = f"{type(example.model).__name__}, exported from PyTorch {torch.__version__}."
    lines = [comment(heading)]
    for text in notices:
        lines += map(comment, textwrap.wrap(f"Note: {text}.", WIDTH - 2))
    lines += [f"starting_weights = {show(stored.name)}"]
    lines += [f"traced_batch_size = {example.batch_size}"] * (not trace.is_free)
    definitions = Linker(training, evaluation, reserved | KNOWN).list_definitions()
    text = "\n\n".join(["\n".join(lines), "\n".join(weights.declare()), *definitions]) + "\n"
    tensors = weights.list_stored()
    tensors |= {
        f"{key}.{kind}": moment
        for key, tensor in tensors.items()
        for kind, moment in (moments or {}).get(tensor, {}).items()
        if weights.is_trained(tensor)
    }
    write_safetensors(stored, tensors, WRITER)
    with replacing(path) as file:
        file.write(text.encode())


def export(
    model: nn.Module, x: Any, y: Tensor | None, loss_fn: Loss, path: str | os.PathLike[str]
) -> Path:
    """Write the model and its loss as a script, with the weights beside it in a .safetensors file.

    `x` is an example batch: a tensor, a dict that the model takes as keywords, or a tuple of its
    arguments. `loss_fn(output, y)` gets whatever the model returns. The model is left as it is.
    """
    path, notices = Path(path), list[str]()
    if path.suffix == ".safetensors" or not path.parent.is_dir():
        raise Error(f"{path}: name a .tscript file in a folder that exists")
    write_model(make_example(model, x, y, loss_fn, notices), path, notices)
    give_notices(notices)
    return path
