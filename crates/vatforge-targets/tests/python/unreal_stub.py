"""Reads the `unreal-stub` package as text: it is too large for mypy, and some of it is not valid Python.

Run as a script, this prints the part that our Unreal code can reach, for mypy.
"""

import functools
import importlib.util
import re
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[2] / "unreal"


@functools.cache
def sections():
    """The stub's preamble, and the source of each of its classes and functions by name."""
    path = Path(importlib.util.find_spec("unreal").origin).with_name("unreal.py")
    preamble, *blocks = re.split(r"^(?=class |def )", path.read_text("utf-8-sig"), flags=re.MULTILINE)
    return preamble, {re.match(r"\w+ (\w+)", block)[1]: block for block in blocks}


def lineage(name):
    """A class's name, then its ancestors'."""
    blocks = sections()[1]
    while name in blocks:
        yield name
        name = re.match(r"class \w+\((\w+)|", blocks[name])[1]


def search(name, pattern):
    """The first match in a class or an ancestor."""
    matches = (re.search(pattern, sections()[1][each], re.MULTILINE) for each in lineage(name))
    return next(filter(None, matches), None)


def reachable():
    """The names that the scripts use, the types of the members that they use, and the ancestors of both."""
    code = "".join(path.read_text() for path in SCRIPTS.rglob("*.py"))
    names, members = set(re.findall(r"unreal\.(\w+)", code)), set(re.findall(r"\.(\w+)", code))
    blocks, found = sections()[1], {}
    while names:
        for name in set(lineage(names.pop())) - set(found):
            found[name] = blocks[name]
            for member, signature in re.findall(r"def (\w+)(\(.*)", blocks[name]):
                if member in members or member == name:
                    names |= set(re.findall(r"\w+", signature)) & set(blocks)
    return found.values()


if __name__ == "__main__":
    print("# mypy: ignore-errors", sections()[0], *reachable(), sep="\n")
