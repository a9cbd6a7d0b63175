"""Making the graph as plain as its meaning allows.

A change in place becomes a new tensor wherever nothing could tell the difference: the debugger then
keeps the value before it. Those that remain have `in_place` in their meta, and no users.
"""

import math
from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, fx
from torch.utils import _pytree

from .flatten import get_name, get_value
from .table import END

aten = torch.ops.aten

# They return their argument, as far as the script can tell.
SAME = {"alias", "lift_fresh", "requires_grad_", "resolve_conj", "resolve_neg", "view_of"}
# These too, if nothing is changed in place, and the result has the argument's shape and type.
COPIES = {"clone", "contiguous", "lift_fresh_copy"}
CONVERSIONS = {"to", "_to_copy", "convert_element_type", "type_as"}
RESHAPES = {"view", "reshape", "expand", "_unsafe_view", "view_as", "expand_as"}
# They change only how one Python object sees its values.
OWN_VIEW = {"squeeze_", "unsqueeze_", "transpose_", "t_", "swapaxes_", "detach_", "requires_grad_"}
ALWAYS_VIEWS = {"select", "slice", "transpose", "permute", "t", "unsqueeze", "squeeze", "detach"}
MADE_AFRESH = {"zeros", "ones", "empty", "full", "new_zeros", "new_ones", "new_empty", "new_full"}


def _list_memory(node: fx.Node) -> set[int]:
    values = _pytree.tree_leaves(get_value(node))
    return {value.untyped_storage()._cdata for value in values if isinstance(value, Tensor)}


def _is_changing(node: fx.Node) -> bool:
    schema = getattr(node.target, "_schema", None)
    alias = schema.arguments[0].alias_info if schema and schema.arguments else None
    return bool(alias and alias.is_write) and get_name(node) not in OWN_VIEW


def has_effect(node: fx.Node) -> bool:
    """Whether it does more than give a value."""
    if get_name(node) in ("batch_norm", "instance_norm"):
        return bool(node.args[3] is not None and node.args[5])
    return node.meta.get("in_place", False) or get_name(node) in ("_assert_async", "assign")


def _remove_unused(graph: fx.Graph) -> None:
    for node in reversed(graph.nodes):
        if node.op == "call_function" and not (
            node.users or has_effect(node) or _is_changing(node)
        ):
            graph.erase_node(node)


def _mark_changes(graph: fx.Graph, n_inputs: int) -> dict[int, list[fx.Node]]:
    """Returns the nodes that share each memory which is still changed in place."""
    order = {node: place for place, node in enumerate(graph.nodes)}
    state = set(graph.find_nodes(op="placeholder")[:-n_inputs])
    sharers: dict[int, list[fx.Node]] = defaultdict(list)
    changed = {}
    for node in graph.nodes:
        for memory in _list_memory(node.args[0]) if _is_changing(node) else ():
            first = sharers[memory][0]
            if (
                first in state
                or get_name(node) == "index_put_"
                or (node.meta["no_grad"] and not first.meta.get("no_grad"))
                or any(order[user] > order[node] for each in sharers[memory] for user in each.users)
            ):
                changed[memory] = sharers[memory]
        for memory in _list_memory(node) if node.op != "output" else ():
            sharers[memory].append(node)
    for node in [node for nodes in changed.values() for node in nodes if _is_changing(node)]:
        node.meta["in_place"] = True
    return changed


def _give_own_memory(graph: fx.Graph, nodes: list[fx.Node]) -> None:
    """The engine lays some results out otherwise, and a reshape of those would be a copy."""
    first = nodes[0]
    is_input = first.op == "placeholder"
    if is_input or get_name(first) in MADE_AFRESH or not isinstance(get_value(first), Tensor):
        return
    may_copy = any(get_name(n) not in ALWAYS_VIEWS and not _is_changing(n) for n in nodes[1:])
    may_alias = get_name(first) in RESHAPES | CONVERSIONS | {"flatten", "contiguous"}
    for target in [aten.clone.default] * may_alias + [aten.contiguous.default] * may_copy:
        users = list(first.users)
        with graph.inserting_after(first):
            copy = graph.call_function(target, (first,))
        copy.meta.update(first.meta, is_needed=True)
        for user in users:
            user.replace_input_with(first, copy)


def _is_identity(node: fx.Node, changed: set[int]) -> bool:
    name = get_name(node)
    source: Any = node.args[0] if node.args else None
    before, after = get_value(source), get_value(node)
    if not (isinstance(before, Tensor) and isinstance(after, Tensor)) or node.meta.get("is_needed"):
        return False
    if node.meta["no_grad"] and any(not user.meta.get("no_grad") for user in node.users):
        return False
    memory = _list_memory(source) | _list_memory(node)
    if name in SAME:
        return True
    if len(memory) > 1 and memory & changed:
        return False
    if name == "detach_" and (source.op == "placeholder" or get_name(source) == "lift_fresh_copy"):
        return bool(source.name.startswith("c_") or source.op != "placeholder")
    is_alike = before.dtype == after.dtype and str(before.shape) == str(after.shape)
    end = node.args[3] if len(node.args) > 3 else None
    is_whole = name == "slice" and (end is None or (isinstance(end, int) and end > END))
    return is_alike and (is_whole or name in COPIES | CONVERSIONS | RESHAPES)


def _matches(pattern: Any, value: Any, found: dict[str, fx.Node]) -> bool:
    if isinstance(pattern, str):
        return isinstance(value, fx.Node) and found.setdefault(pattern, value) is value
    if not isinstance(pattern, tuple):
        return isinstance(value, int | float) and math.isclose(pattern, value, rel_tol=1e-9)
    if not isinstance(value, fx.Node) or value.kwargs or len(value.args) != len(pattern) - 1:
        return False
    pairs = zip(pattern[1:], value.args, strict=True)
    return get_name(value) == pattern[0] and all(_matches(*pair, found) for pair in pairs)


def _join_gelu(node: fx.Node) -> None:
    """GPT-2 and its kin spell it out, in eight operations."""
    cubic = ("add", "x", ("mul", ("pow", "x", 3), 0.044715))
    gelu = ("mul", ("mul", "x", 0.5), ("add", ("tanh", ("mul", cubic, (2 / math.pi) ** 0.5)), 1))
    found: dict[str, fx.Node] = {}
    if _matches(gelu, node, found):
        node.target, node.args = aten.gelu.default, (found["x"],)
        node.kwargs = {"approximate": "tanh"}


def simplify(graph: fx.Graph, n_inputs: int) -> None:
    _remove_unused(graph)
    changed = _mark_changes(graph, n_inputs)
    for nodes in changed.values():
        nodes[0].meta["changes"] = True
        _give_own_memory(graph, nodes)
    for node in list(graph.nodes):
        if node.op != "call_function":
            continue
        if node.meta.get("in_place"):
            node.replace_all_uses_with(node.args[0])
        elif _is_identity(node, set(changed)):
            node.replace_all_uses_with(node.args[0])
            graph.erase_node(node)
        elif all(nodes[0].op == "placeholder" for nodes in changed.values()):
            _join_gelu(node)
    for node in reversed(graph.nodes):
        if node.op == "call_function" and not (node.users or has_effect(node)):
            graph.erase_node(node)
