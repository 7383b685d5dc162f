"""Imports a vatforge package into the Unreal editor."""

import argparse
from pathlib import Path

from .field import place_field
from .importer import import_package
from .package import DEFAULT_FOLDER
from .self_test import self_test

__all__ = ["import_package", "main", "place_field", "self_test"]


def main(description: Path, arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog=f"{description.stem}-unreal.py")
    parser.add_argument("folder", nargs="?", default=DEFAULT_FOLDER, help="the content folder")
    jobs = parser.add_mutually_exclusive_group()
    jobs.add_argument("--self-test", action="store_true", help="test the imported package instead")
    jobs.add_argument("--field", type=Path, help="put a GLB from `vatforge scatter` into the open level instead")
    options = parser.parse_args(arguments)
    if options.self_test:
        self_test(description, options.folder)
    elif options.field:
        place_field(description.parent / options.field, options.folder)
    else:
        import_package(description, options.folder)
