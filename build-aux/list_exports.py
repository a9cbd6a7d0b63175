"""Print a linker's version script of what some headers declare. Usage: list_exports.py HEADER..."""

import re
import sys
from pathlib import Path

# Comments, macros, and functions that a header defines itself.
NO_DECLARATION = re.compile(r"/\*.*?\*/|^#(?:\\\n|[^\n])*|^static inline.*?^}", re.S | re.M)


def list_names(header: str) -> set[str]:
    """Give the functions and variables that the text of a header declares."""
    text = NO_DECLARATION.sub("", header)
    types = re.findall(r"G_DECLARE_\w+ \(\w+, (\w+)", text)
    return {*re.findall(r"\bts_\w+(?= \(|[;\[])", text), *(f"{name}_get_type" for name in types)}


def main() -> None:
    names = {name for path in sys.argv[1:] for name in list_names(Path(path).read_text("utf-8"))}
    print("{\n  global:", *(f"    {name};" for name in sorted(names)), "  local: *;\n};", sep="\n")


if __name__ == "__main__":
    main()
