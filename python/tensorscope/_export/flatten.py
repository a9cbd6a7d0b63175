"""One flat graph of the operations that the table has, from an exported program."""

import contextlib
from typing import Any

import torch
from torch import Tensor, fx
from torch._decomp import decomposition_table
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils import _pytree

from .places import Place
from .syntax import Code, Lacking
from .table import write_call
from .trace import Trace, quietly

aten = torch.ops.aten

MOST_DECOMPOSITIONS = 8  # within each other

# They only check what tracing has seen to hold.
CHECKS = ("_assert_scalar", "_assert_tensor_metadata", "sym_constrain_range", "_record_function")


def get_name(node: fx.Node) -> str:
    return str(getattr(node.target, "_opname", None) or getattr(node.target, "__name__", node.op))


def get_value(node: Any) -> Any:
    return fx.node.map_arg(node, lambda each: each.meta.get("val"))


def _find_lack(node: fx.Node) -> str | None:
    args, kwargs = fx.node.map_arg((node.args, node.kwargs), lambda n: Code.of("x", get_value(n)))
    try:
        write_call(node.target, [thaw(arg) for arg in args], thaw(kwargs), get_value(node))
    except Lacking as lack:
        return f"{getattr(node.target, 'overloadpacket', get_name(node))} {lack}".strip()
    return None


def thaw(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: thaw(part) for key, part in value.items()}
    return [thaw(part) for part in value] if isinstance(value, list | tuple) else value


def _decompose(node: fx.Node) -> tuple[fx.GraphModule, list[fx.Node]] | None:
    """PyTorch's own account of an operation in simpler ones, with the nodes that it takes."""
    target: Any = node.target
    inputs = node.all_input_nodes
    mode: Any = torch._guards.detect_fake_mode(_pytree.tree_leaves(get_value(node)))

    def run(*given: Any) -> Any:
        args, kwargs = fx.node.map_arg((node.args, node.kwargs), lambda n: given[inputs.index(n)])
        result = target.decompose(*args, **kwargs)
        return decomposition_table[target](*args, **kwargs) if result is NotImplemented else result

    with contextlib.suppress(Exception), quietly(), mode or contextlib.nullcontext():
        count = len(mode.shape_env.guards)
        # Each input is an object of its own, even where two nodes have one value.
        values = [_pytree.tree_map_only(Tensor, Tensor.detach, get_value(n)) for n in inputs]
        module = make_fx(run)(*values)
        # It must hold for every size that the whole graph holds for.
        if all(_holds_for_any_size(guard.expr) for guard in mode.shape_env.guards[count:]):
            return module, inputs
    return None


def _find_without_out(target: Any) -> Any:
    """The form of an operation that returns what this one writes into its argument `out`."""
    wanted = [(a.name, str(a.type)) for a in target._schema.arguments if a.name != "out"]
    forms = [getattr(target.overloadpacket, name) for name in target.overloadpacket.overloads()]
    alike = (f for f in forms if [(a.name, str(a.type)) for a in f._schema.arguments] == wanted)
    return next(alike, None)


def _holds_for_any_size(guard: Any) -> bool:
    return all(guard.subs(dict.fromkeys(guard.free_symbols, size)) for size in range(2, 70))


class Flattener:
    """Each node's meta gets its `place`, and `no_grad` if it is computed so."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.graph = fx.Graph()
        self.place = Place()
        self.autocast: Place | None = None
        program = trace.program.graph_module
        inputs = [self.graph.node_copy(n) for n in program.graph.find_nodes(op="placeholder")]
        self.graph.output(self._inline(program, inputs, False, 0))

    def _inline(self, module: fx.GraphModule, inputs: Any, no_grad: bool, depth: int) -> Any:
        copies: dict[fx.Node, Any] = {}
        copies.update(zip(module.graph.find_nodes(op="placeholder"), inputs, strict=True))
        for node in module.graph.nodes:
            if node.op == "output":
                return fx.node.map_arg(node.args[0], copies.__getitem__)
            if "place" in node.meta.get("custom", {}) and depth == 0:
                self.place = self.trace.places[node.meta["custom"]["place"]]
            if node.op == "get_attr":
                copies[node] = getattr(module, node.target)
            elif node.op != "placeholder" and not get_name(node).startswith(CHECKS):
                args, kwargs = fx.node.map_arg((node.args, node.kwargs), copies.__getitem__)
                copies[node] = self._add(node, args, kwargs, no_grad, depth)
        raise AssertionError("a graph has an output")

    def _add(self, node: fx.Node, args: Any, kwargs: Any, no_grad: bool, depth: int) -> Any:
        name = get_name(node)
        if name == "wrap_with_set_grad_enabled":
            return self._inline(args[1], args[2:], not args[0], depth)
        if name == "wrap_with_autocast":
            self.autocast = self.autocast or (self.place if args[2] else None)
            return self._inline(args[4], args[5:], no_grad, depth)
        if name == "getitem" and not isinstance(args[0], fx.Node):
            return args[0][args[1]]
        if name in ("cat", "concat"):
            parts = [each for each in args[0] if str(get_value(each).shape) != "torch.Size([0])"]
            args = (parts or args[0], *args[1:])
            if len(args[0]) == 1 and get_value(args[0][0]).dtype == get_value(node).dtype:
                return self._make(aten.clone.default, args[0], {}, get_value(node), no_grad)
        if name == "broadcast_tensors":
            shapes = {str(get_value(each).shape) for each in args[0]}
            if len(shapes) == 1:
                return args[0]

        target: Any = node.target
        if isinstance(kwargs.get("out"), fx.Node) and (plain := _find_without_out(target)):
            others = {key: value for key, value in kwargs.items() if key != "out"}
            value = self._make(plain, args, others, get_value(node), no_grad)
            value.meta.update(val=get_value(node).clone(), lack=_find_lack(value))
            target, args, kwargs = aten.copy_.default, (kwargs["out"], value), {}
        if name in ("index_put", "_unsafe_index_put"):
            args = (
                self._make(aten.clone.default, args[:1], {}, get_value(node), no_grad),
                *args[1:],
            )
            target = aten.index_put_.default
        copy = self._make(target, args, kwargs, get_value(node), no_grad)
        copy.meta["lack"] = _find_lack(copy)
        simpler = _decompose(copy) if copy.meta["lack"] and depth < MOST_DECOMPOSITIONS else None
        return self._replace(copy, simpler, no_grad, depth) if simpler else copy

    def _make(self, target: Any, args: Any, kwargs: Any, value: Any, no_grad: bool) -> fx.Node:
        node = self.graph.create_node("call_function", target, tuple(args), kwargs, name="node")
        node.meta.update(val=value, place=self.place, no_grad=no_grad)
        return node

    def _replace(self, node: fx.Node, parts: Any, no_grad: bool, depth: int) -> Any:
        """The node stays, and is the one that is reported, if a part of it is lacking too."""
        result = self._inline(parts[0], parts[1], no_grad, depth + 1)
        added = []
        for each in reversed(self.graph.nodes):
            if each is node:
                break
            added.append(each)
        leaves = _pytree.tree_leaves(result)
        is_whole = all(isinstance(leaf, fx.Node | None) for leaf in leaves) and not any(
            each.meta.get("lack") or _holds_tensor(each) for each in added
        )
        for each in [node] if is_whole else added:
            self.graph.erase_node(each)
        return result if is_whole else node


def _holds_tensor(node: fx.Node) -> bool:
    return any(isinstance(leaf, Tensor) for leaf in _pytree.tree_leaves((node.args, node.kwargs)))
