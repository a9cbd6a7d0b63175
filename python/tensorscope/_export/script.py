"""One script from the programs of training and of evaluation.

Where the two differ, as in dropout, the script asks the global `training`.
"""

import itertools
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from importlib import resources

from .entries import Program
from .functions import Function, Statement
from .places import Call
from .syntax import comment, find_name, list_called, show, wrap

MODE = re.compile(r"\b(training|use_input_stats)=(True|False)")
CHANCE = re.compile(r", dropout_p=[-\d.e]+")
CALLEE = re.compile(r"\0(\d+)\0")

HELPERS = {
    text[len("def ") : text.index("(")]: text.strip()
    for text in (resources.files(__package__) / "helpers.tscript").read_text().split("\n\n")
}


def _indent(statements: list[Statement], indent: str) -> Iterator[str]:
    for no_grad, group in itertools.groupby(statements, lambda statement: statement.no_grad):
        texts = [statement.text for statement in group]
        is_block = no_grad and not all(text.startswith("#") for text in texts)
        yield from [f"{indent}with no_grad():"] * is_block
        for text in texts:
            yield from wrap(text, indent + "    " * is_block)


def _has_code(statements: list[Statement]) -> bool:
    return any(not statement.text.startswith("#") for statement in statements)


def _merge(training: list[Statement], evaluation: list[Statement]) -> Iterator[str]:
    def blur(statements: list[Statement]) -> list[tuple[str, bool]]:
        return [(CHANCE.sub("", MODE.sub(r"\1=", each.text)), each.no_grad) for each in statements]

    def unite(a: Statement, b: Statement) -> Statement:
        text, flags = a.text, {"True": "training", "False": "not training"}
        if MODE.findall(text) != MODE.findall(b.text):
            text = MODE.sub(lambda found: f"{found[1]}={flags[found[2]]}", text)
        if not CHANCE.search(b.text):
            text = CHANCE.sub(r"\g<0> if training else 0.0", text)
        return Statement(text, a.no_grad)

    matcher = SequenceMatcher(None, blur(training), blur(evaluation), autojunk=False)
    for kind, a_start, a_end, b_start, b_end in matcher.get_opcodes():
        a, b = training[a_start:a_end], evaluation[b_start:b_end]
        if kind == "equal":
            yield from _indent(list(map(unite, a, b)), "    ")
            continue
        if _has_code(a):
            yield "    if training:"
        yield from _indent(a, "        " if _has_code(a) else "    ")
        if _has_code(b):
            yield "    else:" if _has_code(a) else "    if not training:"
            yield from _indent(b, "        ")


class Linker:
    """Names and writes the functions. Calls of one module with the same lines share a function."""

    def __init__(self, training: Program, evaluation: Program, reserved: set[str]) -> None:
        functions = [training.forward, training.loss, evaluation.forward, evaluation.loss]
        functions += self._list(training) + self._list(evaluation)
        self.foreign = reserved.union(*(function.variables for function in functions))
        self.reserved = set(self.foreign)
        self.texts: list[str] = []
        self.names: dict[tuple[Call, str], str] = {}
        self.functions = {id(f): f for f in functions}
        self.written: dict[Function, str] = {}
        self.twins: dict[Function, tuple[Function, Function]] = {}
        others = {(f.call, tuple(f.parameters)): f for f in self._list(evaluation)}
        for function in self._list(training):
            twin = others.pop((function.call, tuple(function.parameters)), function)
            self.twins[function] = self.twins[twin] = function, twin

        for name in ("forward", "loss"):
            pair = getattr(training, name), getattr(evaluation, name)
            self.texts.append(f"def {name}{self._write_rest(*pair)}")

    @staticmethod
    def _list(program: Program) -> list[Function]:
        return [*program.forward.list_callees(), *program.loss.list_callees()]

    def _write_rest(self, training: Function, evaluation: Function) -> str:
        """All of a definition after its name."""

        def link(statement: Statement) -> Statement:
            text = CALLEE.sub(lambda found: self._name(int(found[1])), statement.text)
            return Statement(text, statement.no_grad)

        bodies = [list(map(link, function.body)) for function in (training, evaluation)]
        return "\n".join([f"({', '.join(training.parameters)}):", *_merge(*bodies)])

    def _name(self, identity: int) -> str:
        function = self.functions[identity]
        pair = self.twins.get(function, (function, function))
        if pair[0] not in self.written:
            module, kind = function.call.module, function.call.kind
            key = Call(module), self._write_rest(*pair)
            if key not in self.names:
                stem = find_name(module, lambda name: False)
                wish = f"{stem}_module" if stem in self.foreign else stem
                self.names[key] = find_name(wish, lambda name: name in self.reserved)
                self.reserved.add(self.names[key])
                head = f"@module({show(module)})  {comment(kind)}"
                self.texts.append(f"{head}\ndef {self.names[key]}{key[1]}")
            self.written[pair[0]] = self.names[key]
        return self.written[pair[0]]

    def list_definitions(self) -> list[str]:
        words = set(re.findall(r"\w+", "\n".join(self.texts)))
        used = list_called(self.texts, HELPERS) | {n for n in words if n.endswith("_step")}
        return [text for name, text in HELPERS.items() if name in used] + self.texts
