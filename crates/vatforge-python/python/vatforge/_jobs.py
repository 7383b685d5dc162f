from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Union, cast

import numpy as np

from . import _native
from ._errors import refuse
from ._mesh import Mesh
from ._report import Asset
from ._simulation import Simulation

StrPath = Union[str, "os.PathLike[str]"]
#: Gets a stage's name, its finished steps and all its steps, on the calling thread. An exception cancels the job.
Progress = Callable[[str, int, int], object]


def bake(
    source: StrPath | Mesh | Simulation,
    output: StrPath,
    *,
    check: bool | Mapping[str, Any] = False,
    progress: Progress | None = None,
    **options: Any,
) -> Asset:
    """Bakes a model into the folder ``output``. ``check`` also checks the result: give True, or a check's options.

    Findings do not raise. When this raises, it has written nothing, unless the check had begun.
    """
    keys = {**options, "check": as_flags(check) if isinstance(check, Mapping) else bool(check)}
    return asset(_native.bake(native_source(source), os.fspath(output), encode(keys), progress)[0])


def bake_to_memory(
    source: StrPath | Mesh | Simulation, *, progress: Progress | None = None, **options: Any
) -> tuple[Asset, dict[str, bytes]]:
    """Gives the report, and each file's contents by its name."""
    text, files = _native.bake(native_source(source), None, encode(options), progress)
    return asset(text), files


def check(
    package: StrPath, sources: StrPath | Iterable[StrPath] = (), *, progress: Progress | None = None, **options: Any
) -> Asset:
    """Checks the package whose manifest this is, against the files that it was baked from if there are any."""
    paths = [sources] if isinstance(sources, (str, os.PathLike)) else sources
    return asset(_native.check(os.fspath(package), [os.fspath(path) for path in paths], encode(options), progress)[0])


def inspect(path: StrPath, *, progress: Progress | None = None, **options: Any) -> Asset:
    """Describes a package, or a source and what a bake with these options would cost.

    `depth="summary"` leaves out the table of other ways to bake, and `depth="clips"` measures nothing.
    """
    return asset(_native.inspect(os.fspath(path), encode(options), progress)[0])


def asset(text: str) -> Asset:
    return cast(Asset, {"clips": [], **json.loads(text)})


def native_source(source: StrPath | Mesh | Simulation) -> object:
    if isinstance(source, Simulation):
        return source._arrays
    return (*source._arrays, source._clips) if isinstance(source, Mesh) else os.fspath(source)


def as_flags(options: Mapping[str, Any]) -> dict[str, Any]:
    return {key.replace("_", "-"): value for key, value in options.items()}


def encode(options: Mapping[str, Any]) -> str:
    def plain(value: object) -> object:
        return value.tolist() if isinstance(value, (np.ndarray, np.generic)) else os.fspath(cast(StrPath, value))

    try:
        return json.dumps(as_flags(options), default=plain, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise refuse("options", f"an option cannot be used ({error})", "give text, numbers, lists or paths") from None
