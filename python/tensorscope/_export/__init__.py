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

from .._arrays import replacing, write_safetensors
from .._messages import Error, give_notices
from .entries import Program, write_program
from .example import Example, Loss, make_example
from .places import Place
from .script import HELPERS, Linker
from .syntax import WIDTH, comment, find_name, show
from .table import FUNCTIONS
from .trace import Trace, trace_example
from .weights import Weights

MOST_PLACES = 3  # named for each operation that is lacking

# Names that the script's own variables must leave alone, and those that its functions should.
GLOBALS = {"state_dict", "constants", "starting_weights", "traced_batch_size", "training", "torch"}
GLOBALS |= {"math", "no_grad", "module", "forward", "step", "track", "classes"}
KNOWN = {*dir(builtins), *dir(torch), *dir(nn.functional), "loss", "param", "output"}


@contextlib.contextmanager
def _evaluating(model: nn.Module) -> Iterator[None]:
    modes = {module: module.training for module in model.modules()}
    try:
        for module in modes:
            module.training = False
        yield
    finally:
        for module, mode in modes.items():
            module.training = mode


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


def write_model(
    example: Example, path: Path, notices: list[str], moments: dict[str, Tensor]
) -> Weights:
    """Writes the script, and its weights with `moments` beside it."""
    for name in example.inputs:
        if find_name(name, (GLOBALS | FUNCTIONS).__contains__) != name:
            raise Error(f"an input cannot be named {name!r} in a script")
    alias, batch = (find_name(wish, example.inputs.__contains__) for wish in ("w", "batch"))
    reserved = GLOBALS | FUNCTIONS | set(HELPERS) | {alias, batch}
    weights = Weights(example, alias)

    trace = trace_example(example)
    training = evaluation = write_program(trace, weights, batch, reserved)
    _check_lacking(training.lacking)
    notices += _list_notices(trace, training)
    if any(module.training for module in example.model.modules()):
        try:
            with _evaluating(example.model):
                other = trace_example(example, trace.is_free)
            if other.is_free != trace.is_free:
                raise Error("it cannot be traced for any batch size")
            program = write_program(other, weights, batch, reserved)
            _check_lacking(program.lacking)
            evaluation = program
        except Exception as error:  # whatever the user's loss makes of another output
            notices.append(f"validation stays in training mode, for in evaluation mode: {error}")

    stored = path.with_suffix(".safetensors")
    heading = f"{type(example.model).__name__}, exported from PyTorch {torch.__version__}."
    lines = [comment(heading)]
    for text in notices:
        lines += map(comment, textwrap.wrap(f"Note: {text}.", WIDTH - 2))
    lines += [f"starting_weights = {show(stored.name)}"]
    lines += [f"traced_batch_size = {example.batch_size}"] * (not trace.is_free)
    definitions = Linker(training, evaluation, reserved | KNOWN).list_definitions()
    text = "\n\n".join(["\n".join(lines), "\n".join(weights.declare()), *definitions]) + "\n"
    write_safetensors(stored, weights.list_stored() | moments)
    with replacing(path) as file:
        file.write(text.encode())
    return weights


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
    write_model(make_example(model, x, y, loss_fn, notices), path, notices, {})
    give_notices(notices)
    return path
