"""Fail if files, or the engine's folders, call each other in a ring.

Usage: find_rings.py BUILD FOLDER...

A file calls another if its object uses a function of the other's. A table of function pointers,
through which a lower part reaches a higher one on purpose, makes no call.
"""

import collections
import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def name_files(folder, names):
    return {f"{folder}/{name}.c" for name in names.split()}


# Where recursion is the nature of the thing. A group must name its ring exactly.
RECURSIVE = [
    # An operation's gradient is made of operations, and most pairs are each other's gradient: sum
    # and expand, gather and scatter, cat and narrow. A real operation hands complex numbers to
    # their own, which is made of real ones.
    name_files(
        "engine/ops",
        "arguments binary complex complex-maths conversion creation gather in-place join order"
        " reduction rule shape slices unary values",
    ),
    # Evaluating a tree: an expression calls a function, whose statements hold expressions. Names
    # lead to built-in functions, and those and methods call a script's functions back.
    name_files("engine/script", "attribute builtins evaluate execute function names"),
]


def find_objects(build, folders):
    """Give {object: its source}."""
    objects = {}
    for command in json.loads((build / "compile_commands.json").read_text()):
        source = os.path.relpath((build / command["file"]).resolve(), ROOT)
        if source.startswith(tuple(f"{folder}/" for folder in folders)):
            objects[str(build / command["output"])] = source
    return objects


def read_calls(objects):
    """Give {source: {a source that it calls: one of the functions}}."""
    defined, used = {}, collections.defaultdict(set)
    for line in subprocess.check_output(["nm", "-APg", *objects], text=True).splitlines():
        place, symbol = line.rsplit(": ", 1)
        name, kind = symbol.split()[:2]
        if kind == "T":
            defined[name] = objects[place]
        elif kind == "U":
            used[objects[place]].add(name)
    return {
        source: {defined[name]: name for name in sorted(names) if name in defined}
        for source, names in used.items()
    }


def between_folders(calls, depth):
    """The same for the engine's folders at some depth of the tree."""
    merged = collections.defaultdict(dict)
    for source, targets in calls.items():
        for target, name in targets.items():
            a, b = (Path(path).parent.parts[:depth] for path in (source, target))
            if len(a) == len(b) == depth and a[0] == "engine":
                merged["/".join(a)]["/".join(b)] = f"{name} in {source}"
    return merged


def find_rings(calls):
    """Give each largest set of two or more that all lead to each other."""

    def reach(start):
        seen, waiting = set(), [start]
        while waiting:
            new = calls.get(waiting.pop(), {}).keys() - seen
            seen |= new
            waiting += new
        return seen

    reached = {start: reach(start) for start in calls}
    rings = {frozenset(b for b in reached[a] if a in reached.get(b, ())) for a in reached}
    return [ring for ring in rings if len(ring) > 1]


def main():
    folders = sys.argv[2:]
    calls = read_calls(find_objects(Path(sys.argv[1]), folders))
    assert any(calls.values()), "no calls were found"
    faults = 0
    for graph in (calls, between_folders(calls, 2), between_folders(calls, 3)):
        for ring in find_rings(graph):
            if ring not in RECURSIVE:
                faults += 1
                print("A ring:")
                for a in sorted(ring):
                    for b in sorted(ring & graph[a].keys() - {a}):
                        print(f"  {a} -> {b} ({graph[a][b]})")
    for group in RECURSIVE:
        if group <= calls.keys() and group not in find_rings(calls):
            faults += 1
            print("Not a ring, though it is named as one:", *sorted(group))
    return faults > 0


if __name__ == "__main__":
    sys.exit(main())
