"""Bakes a SOP over the frame range, from a shelf tool or the Python shell. NOT RUN: it is written from Houdini's manual.

    bake_sop(hou.node("/obj/cloth/OUT"), hou.text.expandString("$HIP/vat"), target="unreal")

End the network with a Divide SOP, so that every face is a triangle.
"""

from __future__ import annotations

from typing import Any

import hou
import numpy as np

import vatforge


def bake_sop(node: Any, folder: str, **options: Any) -> vatforge.Asset:
    first, last = (int(frame) for frame in hou.playbar.frameRange())
    frames = [
        np.frombuffer(node.geometryAtFrame(frame).pointFloatAttribValuesAsString("P"), np.float32).reshape(-1, 3)
        for frame in range(first, last + 1)
    ]
    geometry = node.geometryAtFrame(first)
    # Houdini is Y up and in metres, as glTF is, but its faces are clockwise and its V counts from the bottom.
    corners = [face.vertices()[::-1] for face in geometry.prims()]
    if any(len(face) != 3 for face in corners):
        raise ValueError(f"{node.path()} has faces that are not triangles; add a Divide SOP")
    uvs = None
    if geometry.findVertexAttrib("uv"):
        uvs = np.array([[corner.attribValue("uv")[:2] for corner in face] for face in corners]) * (1, -1) + (0, 1)
    triangles = [[corner.point().number() for corner in face] for face in corners]
    mesh = vatforge.Mesh(node.parent().name(), frames[0], triangles, uvs=uvs)
    mesh.add_clip("Simulation", frames, hou.fps())
    return vatforge.bake(mesh, folder, **{"fps": hou.fps(), "check": True, **options})
