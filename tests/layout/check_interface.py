"""The installed headers are the library's whole interface, and the app keeps to them.

Usage: check_interface.py LIBRARY HEADER...
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ENGINE = ROOT / "engine"


def run(*command):
    return subprocess.check_output(command, text=True)


def list_declared(headers):
    """Give the functions that the compiler finds declared, and the variables."""
    flags = run("pkg-config", "--cflags", "gio-2.0", "json-glib-1.0").split()
    with tempfile.TemporaryDirectory() as scratch:
        source, listing = Path(scratch, "all.c"), Path(scratch, "declared")
        source.write_text("".join(f'#include "{header}"\n' for header in headers))
        run("gcc", "-fsyntax-only", "-aux-info", listing, f"-I{ENGINE}", *flags, source)
        functions = re.findall(r"\*/ extern [^(]*\b(ts_\w+) \(", listing.read_text())
        variables = re.findall(
            r"\bextern [^;(]*\b(ts_\w+)[;\[]", run("gcc", "-E", f"-I{ENGINE}", *flags, source)
        )
    return {*functions, *variables}


def list_private_includes(files, headers):
    for file in files:
        for name in re.findall(r'^#include ["<](.*)[">]', file.read_text(), re.M):
            if (ENGINE / name).exists() and (ENGINE / name).resolve() not in headers:
                yield f"{file.relative_to(ROOT)} includes {name}, which is not installed"


def main():
    headers = {Path(header).resolve() for header in sys.argv[2:]}
    declared = list_declared(sorted(headers))
    symbols = run("nm", "-DP", "--defined-only", sys.argv[1]).splitlines()
    exported = {symbol.split()[0] for symbol in symbols}
    assert len(declared) > 500, "the headers were not read"
    faults = [
        *(f"{name} is declared, but not exported" for name in declared - exported),
        *(f"{name} is exported, but not declared" for name in exported - declared),
        *list_private_includes([*headers, *(ROOT / "app").rglob("*.[ch]")], headers),
    ]
    print(*sorted(faults), sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
