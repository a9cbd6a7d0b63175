"""Cutting the flat graph into a function for each call of a module, and writing their lines."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, fx

from .flatten import get_name, get_value, thaw
from .places import Call, Line
from .simplify import has_effect
from .syntax import Code, comment, find_name, infix, operand, show
from .table import PYTHON, write_call

LONGEST_NESTED = 64  # characters of an expression that is put inside another


@dataclass(frozen=True)
class Statement:
    text: str
    no_grad: bool = False


@dataclass(eq=False)
class Function:
    """In a statement, "\\0" + str(id(function)) + "\\0" stands for another function's name."""

    call: Call
    items: list["fx.Node | Function"] = field(default_factory=list)
    inputs: list[fx.Node] = field(default_factory=list)
    results: list[fx.Node] = field(default_factory=list)
    takes_batch: bool = False
    parameters: list[str] = field(default_factory=list)
    variables: set[str] = field(default_factory=set)
    body: list[Statement] = field(default_factory=list)

    def list_nodes(self) -> Iterator[fx.Node]:
        for item in self.items:
            yield from item.list_nodes() if isinstance(item, Function) else [item]

    def list_callees(self) -> Iterator["Function"]:
        """At any depth, each before its caller."""
        for item in self.items:
            if isinstance(item, Function):
                yield from item.list_callees()
                yield item


def cut(call: Call, nodes: list[fx.Node], depth: int = 1) -> Function:
    function = Function(call)
    for inner, group in itertools.groupby(
        nodes, lambda n: n.meta["place"].calls[depth : depth + 1]
    ):
        members = list(group)
        function.items += [cut(inner[0], members, depth + 1)] if inner else members
    return function


@dataclass
class Context:
    """What the functions of one graph share."""

    known: dict[fx.Node, Code]  # weights, and sizes that follow from the batch's
    batch: str  # the variable for its size
    symbols: set[Any]  # that stand for it
    reserved: set[str]

    def find_batch(self, name: str, value: object) -> str | None:
        """The batch size, from the shape of a variable."""
        for axis, size in enumerate(value.shape if isinstance(value, Tensor) else ()):
            factor, rest = (
                size.node.expr.as_coeff_Mul() if isinstance(size, torch.SymInt) else (0, 0)
            )
            if rest in self.symbols:
                return f"{name}.shape[{axis}]" + f" // {factor}" * (factor != 1)
        return None

    def note_sizes(self, graph: fx.Graph) -> None:
        for node in graph.nodes:
            size = get_value(node)
            if get_name(node) in ("sym_size", "sym_numel") and isinstance(size, int):
                self.known[node] = Code.of(str(size), size)
            elif get_name(node) in ("sym_size", "sym_numel"):
                factor, rest = size.node.expr.as_coeff_Mul()
                if rest in self.symbols:
                    batch = Code.of(self.batch, size)
                    self.known[node] = batch if factor == 1 else infix(batch, "*", int(factor))
            elif node.target in PYTHON and all(each in self.known for each in node.all_input_nodes):
                args = fx.node.map_arg(node.args, self.known.__getitem__)
                self.known[node] = PYTHON[node.target](*args)  # type: ignore[assignment]

    def uses_batch(self, node: fx.Node) -> bool:
        return any(each in self.known and each.op != "placeholder" for each in node.all_input_nodes)


def connect(function: Function, context: Context) -> None:
    """Finds what it takes and gives."""
    inside = dict.fromkeys(function.list_nodes())
    used = dict.fromkeys(each for node in inside for each in node.all_input_nodes)
    function.inputs = [n for n in used if n not in inside and n not in context.known]
    function.results = [n for n in inside if any(user not in inside for user in n.users)]
    function.takes_batch = any(map(context.uses_batch, inside)) and not any(
        context.find_batch("", get_value(node)) for node in function.inputs
    )


class Writer:
    """Writes one function. Variables get the names that they have in Python."""

    def __init__(self, function: Function, context: Context, depth: int) -> None:
        self.function, self.context, self.depth = function, context, depth
        self.codes: dict[fx.Node, Code] = {}
        self.holders: dict[str, fx.Node] = {}
        self.last_uses: dict[fx.Node, int] = {}
        self.origin: Line | None = None
        self.at = -1

    def name(self, node: fx.Node, wish: str) -> str:
        """A name is free again once its value has been used for the last time."""

        def is_taken(name: str) -> bool:
            holder = self.holders.get(name)
            is_live = holder is not None and self.last_uses.get(holder, -1) > self.at
            return is_live or name in self.context.reserved

        self.hold(node, name := find_name(wish, is_taken))
        return name

    def hold(self, node: fx.Node, name: str) -> None:
        self.holders[name] = node
        self.function.variables.add(name)
        self.codes[node] = Code.of(name, get_value(node))
        node.meta.setdefault("variable", name)

    def refer_to(self, node: fx.Node) -> Code:
        known = self.context.known.get(node)
        if known is None:
            return self.codes[node]
        return Code.of(known, get_value(node), known.is_loose)

    def say(self, text: str, no_grad: bool = False) -> None:
        self.function.body.append(Statement(text, no_grad))

    def get_line(self, item: fx.Node | Function) -> Line | None:
        node = next(item.list_nodes()) if isinstance(item, Function) else item
        line: Line | None = node.meta["place"].lines[self.depth]
        return line

    def plan(self, results: list[fx.Node]) -> None:
        self.order = {}
        for at, item in enumerate(self.function.items):
            self.order[item] = at
            used = item.inputs if isinstance(item, Function) else item.all_input_nodes
            self.last_uses.update(dict.fromkeys(used, at))
        self.last_uses.update(dict.fromkeys(results, len(self.function.items)))

    def can_nest(self, node: fx.Node, text: str) -> bool:
        """Whether it can be written inside its only user: nothing between them may matter."""
        user = next(iter(node.users))
        if len(node.users) > 1 or user not in self.order or len(text) > LONGEST_NESTED:
            return False
        until = self.function.items[self.at : self.order[user]]
        return (
            get_name(user) not in ("getitem", "index_put_")
            and str((user.args, user.kwargs)).replace("]", ",").replace(")", ",").count(f"{node},")
            == 1
            and all(
                isinstance(item, fx.Node)
                and not has_effect(item)
                and item.meta["no_grad"] == user.meta["no_grad"]
                and item.meta["place"].origin == user.meta["place"].origin
                for item in until
            )
        )

    def keep_alive(self, node: fx.Node, until: int) -> None:
        for each in node.all_input_nodes:
            self.last_uses[each] = max(self.last_uses.get(each, -1), until)
            if each.meta.get("is_nested"):
                self.keep_alive(each, until)

    def assign(self, item: fx.Node | Function, nodes: list[Any], text: str, wish: str) -> str:
        """The statement that gives `text` to the nodes' variables, or returns it."""
        items, line = self.function.items, self.get_line(item)
        later = [each for each in items[self.at + 1 : self.at + 9] if each not in nodes]
        is_last = line and (not later or self.get_line(later[0]) != line)
        wishes = line.assigned if line and is_last else []
        wishes = wishes if len(wishes) == len(nodes) else [wish] * len(nodes)
        names = [
            self.name(n, w.strip("_") or wish) if n else "_"
            for n, w in zip(nodes, wishes, strict=True)
        ]
        return f"{', '.join(names)} = {text}" if names else text

    def write_operation(self, node: fx.Node) -> None:
        args, kwargs = thaw(fx.node.map_arg((node.args, node.kwargs), self.refer_to))
        if get_name(node) == "assign":
            text: str = f"{args[0]} = {operand(args[1])}.detach()"
        else:
            text = write_call(node.target, args, kwargs, get_value(node), "in_place" in node.meta)
        if node.users and not has_effect(node) and self.can_nest(node, text):
            node.meta["is_nested"] = True
            self.codes[node] = Code.of(text, get_value(node), getattr(text, "is_loose", False))
            self.keep_alive(node, self.order[next(iter(node.users))])
            return

        origin = node.meta["place"].origin
        if origin != self.origin and origin:
            self.say(comment(origin)[:160], node.meta["no_grad"])
        self.origin = origin
        targets: list[Any] = [node] if node.users else []
        parts = {user.args[1]: user for user in node.users if get_name(user) == "getitem"}
        if len(parts) == len(node.users) > 0 and all(part in self.order for part in parts.values()):
            count = len(get_value(node))
            text += "[0]" * (count == 1)
            targets = [parts.get(index) for index in range(count)]
        wish = "part" if len(targets) > 1 else "x" if node in self.function.results else "h"
        self.say(self.assign(node, targets, text, wish), node.meta["no_grad"])

    def write_call(self, callee: Function) -> None:
        writer = Writer(callee, self.context, self.depth + 1)
        writer.plan(callee.results)
        for node in callee.inputs:
            wish = node.meta.get("variable", "x") if len(callee.inputs) > 1 else "x"
            callee.parameters.append(writer.name(node, wish))
        callee.parameters += [self.context.batch] * callee.takes_batch
        writer.write_body()
        writer.write_return(
            tuple(callee.results) if len(callee.results) != 1 else callee.results[0]
        )

        arguments = [*map(self.refer_to, callee.inputs), *[self.context.batch] * callee.takes_batch]
        text = f"\0{id(callee)}\0({', '.join(arguments)})"
        self.say(self.assign(callee, callee.results, text, "x"))
        self.origin = None

    def write_body(self) -> None:
        items, context = self.function.items, self.context
        if not self.function.takes_batch and any(
            item.takes_batch if isinstance(item, Function) else context.uses_batch(item)
            for item in items
        ):
            sizes = (
                context.find_batch(name, get_value(node)) for name, node in self.holders.items()
            )
            self.say(f"{context.batch} = {next(filter(None, sizes), None)}")
        for self.at, item in enumerate(items):  # noqa: B020
            if isinstance(item, Function):
                self.write_call(item)
            elif item not in self.codes:
                self.write_operation(item)

    def write_return(self, result: Any) -> None:
        body = self.function.body
        text = show(map_leaves(result, self.refer_to))
        if body and not body[-1].no_grad and body[-1].text.startswith(f"{text} = "):
            text = body.pop().text.removeprefix(f"{text} = ")
        if text != "()":
            self.say(f"return {text}")


def map_leaves(value: Any, function: Any) -> Any:
    if isinstance(value, dict):
        return {key: map_leaves(part, function) for key, part in value.items()}
    if isinstance(value, tuple):
        return tuple(map_leaves(part, function) for part in value)
    return None if value is None else function(value)
