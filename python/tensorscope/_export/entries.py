"""The two functions that training calls, `forward` and `loss`, with all that they call."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor, fx

from .flatten import Flattener, get_value
from .functions import Context, Function, Writer, connect, cut, map_leaves
from .places import Call, Place
from .simplify import simplify
from .syntax import Code, call, show
from .trace import Trace
from .weights import Weights

DETACH = torch.ops.aten.detach.default


@dataclass
class Program:
    forward: Function
    loss: Function
    lacking: dict[str, list[Place]]
    autocast: Place | None


def assign(target: Tensor, value: Tensor) -> None:
    """A node's target: the tensor takes the other's place."""


def _get_results(graph: fx.Graph) -> list[fx.Node]:
    return list(graph.output_node().args[0])  # type: ignore[arg-type]


def _add_assignments(graph: fx.Graph, trace: Trace, values: list[fx.Node]) -> list[fx.Node]:
    """Each comes after the last use of the old tensor. Returns those."""
    specs = trace.program.graph_signature.input_specs
    holders = dict(zip((spec.target for spec in specs), graph.nodes, strict=False))
    # One that takes another's tensor must get it as it was before any of them.
    with graph.inserting_before(next(n for n in graph.nodes if n.op != "placeholder")):
        reads = {v: graph.call_function(DETACH, (v,)) for v in values if v.op == "placeholder"}
    for value, read in reads.items():
        read.meta.update(val=get_value(value), place=Place(), no_grad=False)
    olds = []
    for name, value in zip(trace.attributes.replaced, values, strict=True):
        if name in holders and value is not holders[name]:
            value = reads.get(value, value)
            last = max(n for n in (value, *holders[name].users) if n.op == "call_function")
            with graph.inserting_after(last):
                node = graph.call_function(assign, (holders[name], value))
            node.meta.update(place=last.meta.get("place", Place()), no_grad=False)
            olds.append(holders[name])
    return olds


def _refer_to_weights(graph: fx.Graph, trace: Trace, weights: Weights) -> dict[fx.Node, Code]:
    program = trace.program
    tensors = dict(program.state_dict) | program.constants
    known = {}
    for node, spec in zip(graph.nodes, program.graph_signature.input_specs, strict=False):
        if spec.target is not None and node.users:
            tensor = _find_original(trace.step, spec.target, tensors[spec.target])
            known[node] = weights.refer_to(spec.target, tensor, node.meta.get("changes", False))
    return known


def _find_original(step: torch.nn.Module, name: str, default: Any) -> Any:
    path, _, last = name.rpartition(".")
    is_held = name.startswith(("model.", "loss_fn."))
    found = getattr(step.get_submodule(path), last, None) if is_held else None
    return found if isinstance(found, Tensor) else default


def _list_paths(output: Any, path: str) -> Iterator[tuple[fx.Node, str, str]]:
    if isinstance(output, fx.Node):
        yield output, path, ""
        return
    for key, part in output.items() if isinstance(output, dict) else enumerate(output or ()):
        for node, inner, name in _list_paths(part, f"{path}[{show(key)}]"):
            yield node, inner, name or (key if isinstance(key, str) else "part")


def _write_checks(writer: Writer, name: str, example: Tensor) -> None:
    """Tracing has put the example's other sizes into the script."""
    if example.ndim > 1:
        shape = tuple(example.shape[1:])
        message = f"exported for samples of the shape {shape}"
        writer.say(f"assert {name}.shape[1:] == {shape}, {show(message)}")
    short = {torch.float32: ".float", torch.int64: ".long"}.get(example.dtype)
    converted = call(short, Code(name)) if short else call(".to", Code(name), example.dtype)
    writer.say(f"{name} = {converted}")


def _write_entry(
    function: Function, context: Context, arguments: dict[str, tuple[fx.Node, Tensor]]
) -> Writer:
    writer = Writer(function, context, 0)
    for callee in function.list_callees():
        connect(callee, context)
    for name, (node, example) in arguments.items():
        writer.hold(node, name)
        _write_checks(writer, name, example)
    return writer


def write_program(trace: Trace, weights: Weights, batch: str, reserved: set[str]) -> Program:
    example, flat = trace.example, Flattener(trace)
    graph, count = flat.graph, len(example.tensors)
    loss, *outputs = _get_results(graph)
    n_outputs = len(outputs) - len(trace.attributes.replaced)
    for old in _add_assignments(graph, trace, outputs[n_outputs:]):
        old.meta["changes"] = True
    graph.output_node().args = ((loss, *outputs[:n_outputs]),)
    simplify(graph, count)
    loss, *outputs = _get_results(graph)

    lacking: dict[str, list[Place]] = {}
    for node in graph.nodes:
        if node.meta.get("lack"):
            lacking.setdefault(node.meta["lack"], []).append(node.meta["place"])
    if lacking:
        return Program(Function(Call()), Function(Call()), lacking, None)

    inputs = graph.find_nodes(op="placeholder")[-count:]
    sizes = [get_value(node).shape[0] for node in inputs]
    symbols = {size.node.expr for size in sizes if isinstance(size, torch.SymInt)}
    context = Context(_refer_to_weights(graph, trace, weights), batch, symbols, reserved)
    context.note_sizes(graph)
    nodes = [n for n in graph.nodes if n.op == "call_function" and n not in context.known]
    first = next((at for at, n in enumerate(nodes) if n.meta["place"].is_loss), len(nodes))
    forward, criterion = cut(Call(), nodes[:first]), cut(Call(), nodes[first:])
    pairs = list(zip(inputs, example.tensors, strict=True))
    target = {} if example.target is None else {"y": pairs[-1]}

    # The loss may also use what the model kept in an attribute, or one of its inputs.
    output = map_leaves(trace.output, outputs.__getitem__)
    connect(criterion, context)
    needed = [*criterion.inputs, *[loss] * (loss not in nodes[first:])]
    others = [n for n in needed if n not in outputs and not (target and n is inputs[-1])]
    if others:
        output = {"output": output, "kept": tuple(dict.fromkeys(others))}

    writer = _write_entry(forward, context, dict(zip(example.inputs, pairs, strict=False)))
    forward.parameters = list(example.inputs)
    writer.plan([node for node, _, _ in _list_paths(output, "")])
    writer.write_body()
    writer.write_return(output)

    context = replace(context, reserved=reserved | {"output"})
    writer = _write_entry(criterion, context, target)
    criterion.parameters, criterion.takes_batch = ["output", "y"], False
    writer.plan([loss])
    for node, path, name in _list_paths(output, "output"):
        if path == "output":
            writer.hold(node, path)
        elif node in needed and node not in writer.codes and node not in context.known:
            writer.say(f"{writer.name(node, name)} = {path}")
    if not target and any(map(context.uses_batch, nodes[first:])):
        writer.say(f"{batch} = len(y)")
        criterion.takes_batch = True
    writer.write_body()
    writer.write_return(loss)
    return Program(forward, criterion, {}, flat.autocast)
