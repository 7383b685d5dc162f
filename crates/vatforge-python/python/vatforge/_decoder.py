from __future__ import annotations

import json
import os
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._report import ClipInfo


class Pose(NamedTuple):
    """Each is (vertices, 3)."""

    positions: NDArray[np.float32]
    normals: NDArray[np.float32]


class Decoder:
    """Plays a package on the CPU. A clip is a name or an index, and time is in seconds from its start.

    Matrices are 4 x 4 and multiply column vectors: ``matrix @ (x, y, z, 1)``.
    """

    def __init__(self, package: str | os.PathLike[str]) -> None:
        self._native = _native.Decoder(os.fspath(package))
        self.clips: list[ClipInfo] = json.loads(self._native.clips())
        self.sockets: list[str] = self._native.sockets()
        self.parts: list[str] = self._native.parts()
        #: (triangles, 3), as indices into a pose.
        self.triangles: NDArray[np.uint32] = np.frombuffer(self._native.triangles(), np.uint32).reshape(-1, 3)

    def triangles_with(self, *parts: str) -> NDArray[np.uint32]:
        """The triangles of an instance that shows only these parts, each given by its name or by a glob."""
        return np.frombuffer(self._native.triangles_with(list(parts)), np.uint32).reshape(-1, 3)

    def pose(self, clip: str | int, time: float) -> Pose:
        """The vertices, without any extracted root motion."""
        return Pose(
            *(np.frombuffer(data, np.float32).reshape(-1, 3) for data in self._native.pose(self._name(clip), time))
        )

    def socket(self, name: str, clip: str | int, time: float) -> NDArray[np.float32]:
        """From the socket's space to that of a pose."""
        return np.array(self._native.socket(name, self._name(clip), time), np.float32).T

    def root_motion(self, clip: str | int, time: float) -> NDArray[np.float32]:
        """The move that takes a pose to where the source has it."""
        return np.array(self._native.root_motion(self._name(clip), time), np.float32).T

    def _name(self, clip: str | int) -> str:
        return clip if isinstance(clip, str) else self.clips[clip]["name"]
