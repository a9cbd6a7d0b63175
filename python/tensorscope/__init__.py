"""Show arrays in Tensorscope, and take PyTorch models into its debugger.

Importing this package does not import PyTorch: only `record`, `export` and `debug` need it.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._messages import Error, Notice
from ._show import show

if TYPE_CHECKING:
    from ._debug import debug
    from ._export import export
    from ._record import record

__all__ = ["Error", "Notice", "debug", "export", "record", "show"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"._{name}", __name__), name)
