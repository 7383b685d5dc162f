"""Makes the pictures in docs/houdini.md: writes four sequences of Houdini's geometry, bakes them, and draws what plays.

usage: make_pictures.py VATFORGE FOLDER

It imports the checker, so that folder must be in PYTHONPATH.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from gltf_pose import Scene, unit

FRAMES, FPS = 24, 24
WIDTH, HEIGHT, OVERSAMPLING = 240, 200, 3
NO_QUADS = np.zeros((0, 4), int)

# Point attributes by name, and quads that run clockwise.
Frame = tuple[dict[str, np.ndarray], np.ndarray]


def cloth(time: float) -> Frame:
    y, x = np.mgrid[:30, :45].reshape(2, -1) / 29
    first = np.arange(30 * 45).reshape(30, 45)[:-1, :-1].reshape(-1, 1)
    z = 0.14 * x**0.7 * np.sin(8 * x + 3 * y - 9 * time)
    stripes = np.where((y * 2.99).astype(int)[:, None] == 1, [0.9, 0.85, 0.7], [0.7, 0.08, 0.05])
    return {"P": np.stack([x, y - 0.1 * x * x, z], 1), "Cd": stripes}, first + [0, 45, 46, 1]


def destruction(time: float) -> Frame:
    box = np.mgrid[:2, :2, :2].reshape(3, -1).T * [0.38, 0.18, 0.18] - [0.19, 0.09, 0.09]
    sides = box[[0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5]]
    random, points, colors = np.random.default_rng(1), [], []
    for row, column in np.ndindex(10, 7):
        centre = np.array([0.4 * column + 0.2 * (row % 2) - 1.3, 0.2 * row, 0])
        blow = max(0, 1 - np.linalg.norm(centre - [0, 1.1, 0])) * time
        turn = cv2.Rodrigues(random.normal(size=3) * 3 * blow)[0]
        points.append(sides @ turn.T + centre + blow * ((centre - [0, 1.1, 0]) * 4 + [0, -time, 3]))
        colors.append(np.tile(np.array([0.6, 0.2, 0.1]) * random.uniform(0.6, 1.2), (24, 1)))
    return {"P": np.concatenate(points), "Cd": np.concatenate(colors)}, np.arange(70 * 24).reshape(-1, 4)


def fluid(time: float) -> Frame:
    """Each cell's face between inside and outside is a quad, whose corners are then drawn onto the surface."""
    drops = np.array([[0, -0.3, 0, 0.42], [0.45, 0.1, 0, 0.2], [-0.5, 0.2, 0.1, 0.17], [0, 0.9 - time, 0, 0.16]])

    def field(places: np.ndarray) -> np.ndarray:
        return (drops[:, 3] ** 4 / ((places[..., None, :] - drops[:, :3]) ** 2).sum(-1).clip(1e-6) ** 2).sum(-1) ** 0.25

    step = 0.04
    is_inside, quads = field(np.moveaxis(np.mgrid[-32:32, -32:32, -32:32], 0, -1) * step) > 1, []
    for axis in range(3):
        along, u, v = np.roll(np.eye(3), -axis, 0)
        change = np.diff(is_inside.astype(int), axis=axis)
        for sign in (-1, 1):
            corners = np.array([-u - v, sign * (u - v), u + v, sign * (v - u)]) + along
            quads.append(np.argwhere(change == sign)[:, None] - 32 + corners / 2)
    points, numbers = np.unique(np.concatenate(quads).reshape(-1, 3) * step, axis=0, return_inverse=True)
    for _ in range(3):
        slope = np.stack([field(points + 1e-4 * along) - field(points) for along in np.eye(3)], 1) / 1e-4
        points += slope * ((1 - field(points)) / (slope**2).sum(1))[:, None]
    return {"P": points, "Cd": np.tile([0.05, 0.35, 0.8], (len(points), 1))}, numbers.reshape(-1, 4)


def particles(time: float) -> Frame:
    random = np.random.default_rng(2)
    ages, velocities = time - random.uniform(-1, 1, 1400), random.normal([0, 4, 0], [0.7, 0.4, 0.7], (1400, 3))
    ids = np.flatnonzero((ages > 0) & (ages < 0.8))
    age = ages[ids, None]
    places = velocities[ids] * age - np.array([0, 4.9, 0]) * age**2
    return {
        "P": places,
        "id": ids[:, None],
        "pscale": 0.018 - 0.012 * age,
        "Cd": [1, 0.7, 0.2] - age * [0, 0.85, 0.25],
    }, NO_QUADS


def write_geo(path: Path, frame: Frame) -> None:
    columns, quads = frame
    attributes = [
        [["type", "numeric", "name", name], ["size", values.shape[1], "values", ["tuples", values.tolist()]]]
        for name, values in columns.items()
    ]
    run = ["startvertex", 0, "nprimitives", len(quads), "nvertices_rle", [4, len(quads)]]
    fields = {
        "pointcount": len(columns["P"]),
        "vertexcount": quads.size,
        "primitivecount": len(quads),
        "topology": ["pointref", ["indices", quads.ravel().tolist()]],
        "attributes": ["pointattributes", attributes],
        "primitives": [[["type", "Polygon_run"], run]] if len(quads) else [],
    }
    path.write_text(json.dumps([item for pair in fields.items() for item in pair]))


def draw(pose: Scene, is_lit: bool) -> np.ndarray:
    """Paints the triangles from the back to the front."""
    view = cv2.Rodrigues(np.array([0.25, -0.45, -0.06]) * is_lit)[0]
    corners = pose.corners("POSITION", 3) @ view.T
    light = np.abs(unit(pose.corners("NORMAL", 3).mean(1)) @ unit(np.array([0.5, 0.7, 0.6])))
    colors = pose.corners("COLOR_0", 3).mean(1) * (0.12 + light[:, None] ** 2 if is_lit else 1)
    size, flat = np.array([WIDTH, HEIGHT]) * OVERSAMPLING, corners[..., :2] * [1, -1]
    low, high = flat.min((0, 1)), flat.max((0, 1))
    pixels = (flat - (low + high) / 2) * 0.9 * (size / (high - low)).min() + size / 2
    image = np.full((size[1], size[0], 3), (40, 33, 30), np.uint8)
    for triangle in np.argsort(corners[..., 2].mean(1)):
        color = 255 * colors[triangle, ::-1].clip(0, 1) ** (1 / 2.2)
        cv2.fillConvexPoly(image, pixels[triangle].round().astype(np.int32), color.tolist())
    return cv2.resize(image, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)


def picture(program: str, job: Callable[[float], Frame], scratch: Path) -> np.ndarray:
    name = job.__name__
    for frame in range(FRAMES // 2, FRAMES // 2 + 4):
        write_geo(scratch / f"{name}.{frame:04}.geo", job(frame / FPS))
    mode = "--mode bone" if job is destruction else ""
    for line in (
        f"bake {name}.$F4.geo -o out --cache-fps {FPS} --check {mode}",
        f"sample out/{name}.vat.json --time {1.5 / FPS} -o pose.glb",
    ):
        subprocess.run([program, *line.split()], cwd=scratch, check=True)
    return draw(Scene(scratch / "pose.glb"), job is not particles)


def main() -> None:
    program, folder = sys.argv[1:]
    for job in (cloth, destruction, fluid, particles):
        with tempfile.TemporaryDirectory() as scratch:
            image = picture(str(Path(program).resolve()), job, Path(scratch))
        cv2.imwrite(f"{folder}/houdini-{job.__name__}.webp", image, [cv2.IMWRITE_WEBP_QUALITY, 85])


if __name__ == "__main__":
    main()
