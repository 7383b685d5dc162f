from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ._errors import refuse
from ._mesh import floats, indices


def numbers(values: ArrayLike | None, what: str, kinds: str, dtype: type[np.generic]) -> bytes:
    array = np.asarray(np.empty(0, dtype) if values is None else values)
    if array.size and array.dtype.kind not in kinds:
        raise refuse("input", f"{what} are {array.dtype}", f"give numbers that fit {dtype.__name__}")
    return array.astype(dtype).tobytes()


class Simulation:
    """A fluid or particles, frame by frame at ``fps``, in metres, Y up and right-handed.

    It is a fluid if any frame has triangles. The arrays are copied.
    """

    def __init__(self, name: str, fps: float) -> None:
        self._arrays: tuple[str, float, list[object]] = (name, fps, [])

    def add_frame(
        self,
        positions: ArrayLike | None = None,
        triangles: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        ids: ArrayLike | None = None,
        radii: ArrayLike | None = None,
        orientations: ArrayLike | None = None,
        attributes: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        """``positions`` is (points, 3), and without it the frame is empty. All but ``triangles`` have a row for each point.

        A fluid has ``triangles``, and may have ``normals``, ``uvs`` and ``velocities``. Particles may have ``ids``,
        ``radii`` and ``orientations`` as (x, y, z, w). ``colors`` are linear RGBA. An attribute has 1 to 3 numbers for
        each point, and reaches the material if the bake's ``attributes`` name it.
        """
        lists = [
            floats(positions, "positions", 3),
            indices(triangles),
            floats(normals, "normals", 3),
            floats(uvs, "uvs", 2),
            floats(velocities, "velocities", 3),
            floats(colors, "colors", 4),
            numbers(ids, "ids", "iu", np.int64),
            numbers(radii, "radii", "fiu", np.float32),
            floats(orientations, "orientations", 4),
        ]
        named = {name: numbers(values, name, "fiub", np.float32) for name, values in (attributes or {}).items()}
        self._arrays[2].append((lists, named))
