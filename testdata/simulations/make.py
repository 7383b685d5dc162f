"""Writes the tiny simulations beside this file, as USD text: python make.py"""

from collections.abc import Callable
from pathlib import Path

import numpy as np

FPS = 24
GRAVITY = np.array([0, -9.8, 0])
Frame = dict[str, np.ndarray]


def text(values: np.ndarray) -> str:
    def number(value: float) -> str:
        return f"{round(value, 3) + 0:g}"

    rows = (number(row) if values.ndim == 1 else f"({', '.join(map(number, row))})" for row in values)
    return f"[{', '.join(rows)}]"


def write(name: str, kind: str, frames: int, frame_at: Callable[[int], Frame], fixed: Frame) -> None:
    """The keys of a frame are declarations. Each primvar has a value for each point."""
    samples = {frame: frame_at(frame) for frame in range(1, frames + 1)}
    lines = [f"{declaration} = {text(values)}" for declaration, values in fixed.items()]
    for declaration in samples[1]:
        if "primvars:" in declaration or declaration.endswith(("normals", "widths")):
            lines.append(f'{declaration} (interpolation = "vertex")')
        keys = "".join(f"        {frame}: {text(own[declaration])},\n" for frame, own in samples.items())
        lines.append(f"{declaration}.timeSamples = {{\n{keys}    }}")
    stage = f'metersPerUnit = 1; upAxis = "Y"; timeCodesPerSecond = {FPS}; startTimeCode = 1; endTimeCode = {frames}'
    body = "".join(f"    {line}\n" for line in lines)
    Path(__file__).with_name(f"{name}.usda").write_text(f'#usda 1.0\n({stage})\n\ndef {kind} "{name}"\n{{\n{body}}}\n')


def grid(columns: int, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The UVs of its points, and its anticlockwise quads."""
    v, u = np.mgrid[:rows, :columns].reshape(2, -1)
    first = np.arange(columns * rows).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    return np.stack([u / (columns - 1), v / (rows - 1)], 1), first + [0, 1, columns + 1, columns]


def drops(frame: int) -> Frame:
    """A drop falls, splits into three that fly apart, and is gone on the last frame. Each frame is meshed anew."""
    if frame < 6:
        balls = [(np.array([0, 1.3 - 0.2 * frame, 0]), np.array([0, -0.2 * FPS, 0]), 0.25)]
    else:
        time, turns = (frame - 5) / FPS, [0.5, 2.6, 4.7] if frame < 10 else []
        starts = [np.array([4 * np.cos(turn), 2, 4 * np.sin(turn)]) for turn in turns]
        balls = [([0, 0.15, 0] + own * time + GRAVITY * time**2 / 2, own + GRAVITY * time, 0.12) for own in starts]
    uvs, quads = grid(6 + frame % 3, 5)
    around, up = 2 * np.pi * uvs[:, 0], np.pi * (uvs[:, 1] - 0.5)
    normals = np.stack([np.cos(up) * np.sin(around), np.sin(up), np.cos(up) * np.cos(around)], 1)
    # The triangles that would be flat at the poles are left out.
    halves = [quads[quads[:, 0] >= 6 + frame % 3][:, [0, 1, 2]], quads[quads[:, 3] < 4 * (6 + frame % 3)][:, [0, 2, 3]]]
    triangles = np.concatenate(halves).ravel() + len(uvs) * np.arange(len(balls))[:, None]
    points = np.reshape([centre + radius * normals for centre, _, radius in balls], (-1, 3))
    heights = np.tile(uvs[:, 1:], (len(balls), 1))
    return {
        "point3f[] points": points,
        "int[] faceVertexCounts": np.full(triangles.size // 3, 3),
        "int[] faceVertexIndices": triangles.ravel(),
        "normal3f[] normals": np.tile(normals, (len(balls), 1)),
        "vector3f[] velocities": np.repeat([velocity for _, velocity, _ in balls], len(uvs), 0).reshape(-1, 3),
        "color3f[] primvars:displayColor": [0, 0.2, 0.8] + heights * [0.8, 0.8, 0.2],
        "texCoord2f[] primvars:st": np.tile(uvs, (len(balls), 1)),
        "float[] primvars:foam": heights[:, 0] * frame,
    }


def sparks(frame: int) -> Frame:
    """A fountain that lets out two particles a frame, each for seven frames. They are listed newest first."""
    ids = np.array([number for number in range(2 * frame - 1, -1, -1) if number < 20 and frame - number // 2 <= 7], int)
    ages = (frame - 1 - ids // 2)[:, None] / FPS
    starts = np.stack([2 * np.cos(2.4 * ids), 4 + 0.5 * (ids % 3), 2 * np.sin(2.4 * ids)], 1)
    life, half_turn = ages * FPS / 7, 6 * ages + ids[:, None]
    return {
        "point3f[] points": starts * ages + GRAVITY * ages**2 / 2,
        "int64[] ids": 100 + ids,
        "float[] widths": 0.16 - 0.1 * life[:, 0],
        "color3f[] primvars:displayColor": [1, 0.9, 0.4] - life * [0.2, 0.9, 0.4],
        "float[] primvars:displayOpacity": 1 - 0.6 * life[:, 0],
        "quatf[] primvars:orient": np.hstack([np.cos(half_turn), np.sin(half_turn) * [0.6, 0, 0.8]]),
        "float[] primvars:age": ages[:, 0],
    }


def banner(frame: int) -> Frame:
    """A waving cloth, along which a hot spot travels."""
    x, y = grid(7, 4)[0].T
    return {
        "point3f[] points": np.stack([x, 0.6 * y, 0.15 * x * np.sin(5 * x - 0.6 * frame)], 1),
        "float[] primvars:heat": 300 + 900 * np.exp(-20 * (x - (frame - 1) / 8) ** 2),
    }


write("drops", "Mesh", 10, drops, {})
write("sparks", "Points", 17, sparks, {})
QUADS = grid(7, 4)[1]
FACES = {"int[] faceVertexCounts": np.full(len(QUADS), 4), "int[] faceVertexIndices": QUADS.ravel()}
write("banner", "Mesh", 9, banner, FACES)
