"""Where in the user's Python each operation is called: in which modules, and on which lines."""

import functools
import linecache
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import torch
from torch import nn

TORCH = f"{Path(torch.__file__).parent}/"
OURS = f"{Path(__file__).parents[1]}/"


@dataclass(frozen=True)
class Line:
    file: str
    number: int

    @property
    def text(self) -> str:
        return linecache.getline(self.file, self.number).strip()

    @property
    def assigned(self) -> list[str]:
        """The variables that the line assigns to."""
        found = re.match(r"([\w., ]+?)\s*[-+*/]?=[^=]", self.text, re.ASCII)
        return [name.strip().rpartition(".")[2] for name in found[1].split(",")] if found else []

    def __str__(self) -> str:
        return f"{_shorten(self.file)}:{self.number}: {self.text}".strip()


@functools.cache
def _shorten(file: str) -> str:
    """The path as `import` sees it."""
    path = Path(file).absolute()
    roots = [Path(root).absolute() for root in sys.path]
    inside = [str(path.relative_to(root)) for root in roots if path.is_relative_to(root)]
    return min(inside, key=len, default=file)


@dataclass(frozen=True)
class Call:
    """One call of a module. That of the model itself, and of the loss, has an empty name."""

    module: str = ""
    kind: str = ""
    number: int = 0


@dataclass(frozen=True)
class Place:
    is_loss: bool = False
    calls: tuple[Call, ...] = (Call(),)  # outermost first
    lines: tuple[Line | None, ...] = (None,)  # where each of them stands

    @property
    def origin(self) -> Line | None:
        """The innermost line that is the user's, or else PyTorch's."""
        known = [line for line in reversed(self.lines) if line]
        return min(known, key=lambda line: line.file.startswith(TORCH), default=None)

    def __str__(self) -> str:
        module = self.calls[-1].module or ("the loss" if self.is_loss else "the model")
        return f"{module} ({self.origin})" if self.origin else module


def _list_functions(base: Any) -> Iterator[tuple[CodeType, str]]:
    """The `forward` of each function that has a `backward` of its own."""
    for each in base.__subclasses__():
        code = getattr(getattr(each, "forward", None), "__code__", None)
        if code and not code.co_filename.startswith(TORCH):
            yield code, each.__name__
        yield from _list_functions(each)


class Finder:
    """Reads places off Python's stack. `torch.export` keeps only the frames named `forward`."""

    def __init__(self, model: nn.Module) -> None:
        # Tracing wraps shared modules in proxies, which keep the module's own dictionaries.
        self.modules = {
            id(module._forward_hooks): (name, type(module).__name__)
            for name, module in model.named_modules()
            if name
        }
        self.functions = dict(_list_functions(torch.autograd.Function))
        self.calls: dict[FrameType, Call] = {}
        self.counts: Counter[str] = Counter()
        self.own_gradients: dict[str, Place] = {}  # each torch.autograd.Function that was met

    def _find_call(self, frame: FrameType) -> Call | None:
        if frame.f_code.co_name != "_call_impl" or not frame.f_code.co_filename.startswith(TORCH):
            return None
        if frame not in self.calls:
            known = self.modules.get(id(frame.f_locals["self"]._forward_hooks))
            if known is None:
                return None
            self.calls[frame] = Call(*known, self.counts[known[0]])
            self.counts[known[0]] += 1
        return self.calls[frame]

    def find(self, frame: FrameType | None, outermost: FrameType | None, is_loss: bool) -> Place:
        calls, lines, functions = list[Call](), list[Line | None](), list[str]()
        line = None
        while frame and frame is not outermost:
            file = frame.f_code.co_filename
            is_layer = file.startswith(TORCH + "nn/modules/") and not file.endswith("/module.py")
            if call := self._find_call(frame):
                calls.append(call)
                lines.append(line)
                line = None
            elif not line and (is_layer or not file.startswith((TORCH, OURS, "<frozen"))):
                line = Line(file, frame.f_lineno)
            if frame.f_code in self.functions:
                functions.append(self.functions[frame.f_code])
            frame = frame.f_back
        place = Place(is_loss, (Call(), *reversed(calls)), (line, *reversed(lines)))
        for function in functions:
            self.own_gradients.setdefault(function, place)
        return place
