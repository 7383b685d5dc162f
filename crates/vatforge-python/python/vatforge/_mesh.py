from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import refuse


def rows(values: ArrayLike | None, what: str, width: int) -> NDArray[Any]:
    try:
        array = np.asarray(np.empty((0, width)) if values is None else values)
    except ValueError:
        raise refuse("input", f"{what} are uneven", "give the same number of points on every frame") from None
    if array.ndim < 2 or array.shape[-1] != width or array.dtype.kind not in "fiu":
        raise refuse(
            "input", f"{what} are {array.dtype} of shape {array.shape}", f"give numbers of shape (..., {width})"
        )
    return array


def floats(values: ArrayLike | None, what: str, width: int) -> bytes:
    return rows(values, what, width).astype(np.float32, copy=False).tobytes()


def indices(triangles: ArrayLike | None) -> bytes:
    given = rows(triangles, "triangles", 3)
    unsigned = given.astype(np.uint32)
    if not np.array_equal(given, unsigned):
        raise refuse("input", "a triangle has an index that is negative or not whole", "count points from 0")
    return unsigned.tobytes()


class Mesh:
    """A triangle mesh and where its points are on every frame, in metres, Y up and right-handed.

    ``positions`` is (points, 3), at rest. ``triangles`` is (triangles, 3), anticlockwise from the front. ``normals`` and
    ``uvs`` have a row for each point, or for each corner of each triangle. V counts from the top. Without normals the
    mesh is smooth. The arrays are copied.
    """

    def __init__(
        self,
        name: str,
        positions: ArrayLike,
        triangles: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
    ) -> None:
        corners = indices(triangles)
        points = floats(positions, "positions", 3)
        self._point_count = len(points) // 12
        self._arrays = (name, points, corners, floats(normals, "normals", 3), floats(uvs, "uvs", 2))
        self._clips: list[tuple[str, float, bytes]] = []

    def add_clip(self, name: str, frames: ArrayLike, fps: float) -> None:
        """``frames`` is (frames, points, 3), at ``fps`` frames a second."""
        array = rows(frames, "frames", 3)
        if array.shape[1:] != (self._point_count, 3):
            raise refuse("input", f"frames have shape {array.shape}", f"give (frames, {self._point_count}, 3)")
        self._clips.append((name, fps, floats(array, "frames", 3)))
