"""Pieces of the script's text, and the arguments of an ATen call in that form."""

import json
import keyword
import math
import re
from collections.abc import Callable, Container, Iterable
from typing import Any

import torch

WIDTH = 100


class Lacking(Exception):
    """The script's language has no way to say this. The message, if any, says what is special."""


class Code(str):
    """An expression. `value` is what tracing knows of it, such as a tensor's shape."""

    value: Any = None
    is_loose = False  # whether it needs brackets to be an operand

    @classmethod
    def of(cls, text: str, value: Any = None, is_loose: bool = False) -> "Code":
        code = cls(text)
        code.value, code.is_loose = value, is_loose
        return code


def show(value: Any) -> str:
    if isinstance(value, Code):
        return value
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, list):
        return f"[{', '.join(map(show, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(show, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{show(key)}: {show(part)}" for key, part in value.items()) + "}"
    if isinstance(value, torch.dtype):
        return str(value)
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if isinstance(value, bool | int | float | complex | None):
        return repr(value)
    raise Lacking(f"with a {type(value).__name__}")


def operand(value: Any) -> str:
    text = show(value)
    return f"({text})" if getattr(value, "is_loose", False) or text.startswith("-") else text


def infix(left: Any, symbol: str, right: Any) -> Code:
    return Code.of(f"{operand(left)} {symbol} {operand(right)}", is_loose=True)


def call(name: str, /, *arguments: Any, **keywords: Any) -> Code:
    """A name that starts with a dot is a method of the first argument."""
    if name.startswith("."):
        name, arguments = operand(arguments[0]) + name, arguments[1:]
    words = [*map(show, arguments), *(f"{key}={show(value)}" for key, value in keywords.items())]
    return Code.of(f"{name}({', '.join(words)})")


def comment(text: object) -> str:
    """One line, whatever the text holds."""
    return "# " + "".join(c if c.isprintable() else " " for c in str(text))


def find_name(wish: str, is_taken: Callable[[str], bool]) -> str:
    stem = re.sub(r"\W+", "_", wish, flags=re.ASCII).strip("_")
    stem = stem if stem[:1].isalpha() else f"module_{stem}"
    name, number = stem, 1
    while keyword.iskeyword(name) or is_taken(name):
        number += 1
        name = f"{stem}_{number}"
    return name


def list_called(texts: Iterable[str], known: Container[str]) -> set[str]:
    return {
        name for text in texts for name in re.findall(r"(?<![\w.])(\w+)\(", text) if name in known
    }


def wrap(line: str, indent: str) -> list[str]:
    """Breaks a long statement after the commas in its outermost brackets."""
    if len(indent + line) <= WIDTH or line.startswith(("#", "assert ")):
        return [indent + line]
    pieces, depth = [""], 0
    for token in re.findall(r'"(?:\\.|[^"\\])*"|, |.', line):
        depth += (token in "([{") - (token in ")]}")
        pieces[-1] += token
        if token == ", " and depth == 1:
            pieces.append("")
    lines = [indent + pieces[0]]
    hanging = indent + " " * (column if (column := line.find("(") + 1) <= 24 else 4)
    for piece in pieces[1:]:
        if len(lines[-1] + piece.rstrip()) > WIDTH:
            lines.append(hanging)
        lines[-1] += piece
    return [text.rstrip() for text in lines]
