"""Fail if files of the application call each other in a ring. Usage: find_rings.py LIBRARY...

Each library is a static one. A file calls another if its object uses a function of the other's.
"""

import collections
import graphlib
import subprocess
import sys


def read_calls(libraries):
    """Give {object: the objects whose functions it uses}."""
    defined, used = {}, collections.defaultdict(set)
    for library in libraries:
        listing = subprocess.check_output(["nm", "-APg", library], text=True)
        for line in listing.splitlines():
            place, symbol = line.rsplit(": ", 1)
            name, kind = symbol.split()[:2]
            file = place.rstrip("]").rsplit("/", 1)[-1].rsplit("[", 1)[-1].removesuffix(".o")
            if kind == "T":
                defined[name] = file
            elif kind == "U":
                used[file].add(name)
    return {
        file: {defined[name]: name for name in sorted(names) if name in defined}
        for file, names in used.items()
    }


def main():
    calls = read_calls(sys.argv[1:])
    assert any(calls.values()), "no calls were found"
    rings = 0
    while True:
        try:
            graphlib.TopologicalSorter(calls).prepare()
            return rings > 0
        except graphlib.CycleError as error:
            ring = error.args[1][::-1]
        rings += 1
        steps = (f"{a} ({calls[a][b]})" for a, b in zip(ring, ring[1:]))
        print("ring:", " -> ".join(steps))
        del calls[ring[0]][ring[1]]


if __name__ == "__main__":
    sys.exit(main())
