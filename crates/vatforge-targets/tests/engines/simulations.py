"""A fluid, particles and a cloth as USD files, and from the same formulas what each must look like at a moment."""

import json

import numpy as np
from documents import SQUARE, SQUARE_TRIANGLES, SQUARE_UVS, Document
from models import box, surface
from scipy.spatial.transform import Rotation

FPS = 10
FRAMES = 5
# References are for this moment, which is between two frames.
FRAME, SHARE = 2, 0.4
TIME = (FRAME + SHARE) / FPS
VELOCITY = np.array([1.0, 0.5, 0.0])
# The engines' cameras look from (0, 1.6, 3.2) at (0, 0.8, 0).
CAMERA = Rotation.from_euler("x", -np.arctan2(0.8, 3.2))
UNLIT = surface() | {"extensions": {"KHR_materials_unlit": {}}}

TYPES = {
    "points": "point3f",
    "normals": "normal3f",
    "velocities": "vector3f",
    "faceVertexCounts": "int",
    "faceVertexIndices": "int",
    "ids": "int64",
    "widths": "float",
    "primvars:st": "texCoord2f",
    "primvars:displayColor": "color3f",
    "primvars:displayOpacity": "float",
    "primvars:heat": "float",
    "primvars:orient": "quatf",
}


def write_usd(path, kind, frames):
    def array(values):
        return [tuple(row) if isinstance(row, list) else row for row in np.round(values, 6).tolist()]

    lines = ['uniform token subdivisionScheme = "none"'] * (kind == "Mesh")
    for name in frames[0]:
        if name.startswith("primvars:") or name in ("normals", "widths"):
            lines.append(f'{TYPES[name]}[] {name} (interpolation = "vertex")')
        samples = ", ".join(f"{index}: {array(frame[name])}" for index, frame in enumerate(frames))
        lines.append(f"{TYPES[name]}[] {name}.timeSamples = {{{samples}}}")
    clock = f"startTimeCode = 0\nendTimeCode = {len(frames) - 1}\ntimeCodesPerSecond = {FPS}\nframesPerSecond = {FPS}"
    body = "\n".join(lines)
    path.write_text(f'#usda 1.0\n(\n{clock}\nmetersPerUnit = 1\nupAxis = "Y"\n)\ndef {kind} "it" {{\n{body}\n}}\n')
    return str(path)


def sheet(side):
    """A grid's UVs, and its triangles."""
    uvs = np.stack(np.meshgrid(*[np.linspace(0, 1, side)] * 2), -1).reshape(-1, 2)
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    return uvs, (corners + [0, 1, side + 1, 0, side + 1, side]).reshape(-1, 3)


def faces(triangles):
    return {"faceVertexCounts": [3] * len(triangles), "faceVertexIndices": triangles.ravel()}


def ring(frame):
    """Each frame has a number of triangles of its own, and this one is not the fullest."""
    uvs, triangles = sheet(7 + 3 * frame)
    around, through = 2 * np.pi * uvs.T
    outward = np.column_stack([np.cos(around), np.sin(around), 0 * around])
    normals = outward * np.cos(through)[:, None] + np.outer(np.sin(through), [0, 0, 1])
    points = 0.5 * outward + 0.2 * normals + (-0.2, 0.8, 0) + VELOCITY * frame / FPS
    return faces(triangles) | {
        "points": points,
        "normals": normals,
        "velocities": [VELOCITY] * len(points),
        "primvars:st": uvs,
        "primvars:displayColor": [(0.1, 0.2 * frame, 0.8)] * len(points),
        "primvars:heat": 0.1 * frame + 0.25 * (1 + normals[:, 1]),
    }


def cloth(frame):
    uvs, triangles = sheet(6)
    points = np.column_stack([uvs - (0.5, -0.3), 0.1 * frame * uvs[:, 0] ** 2])
    return faces(triangles) | {"points": points, "primvars:st": uvs, "primvars:heat": 0.25 * frame * uvs.prod(1)}


def particles(frame, ids=None):
    """Particle 9 has died by the moment that is drawn, and particle 10 is not yet born. The file's order changes."""
    if ids is None:
        ids = np.roll([*range(9), *[9] * (frame < FRAME), *[10] * (frame > FRAME + 1)], frame)
    grid = np.column_stack([ids % 3 * 0.6 - 0.7, ids // 3 * 0.5 + 0.2, ids % 2 * 0.03])
    turns = Rotation.from_rotvec(np.outer(0.3 * frame + ids, [0.6, 0.8, 0])).as_quat()
    return {
        "points": grid + VELOCITY * frame / FPS / 2,
        "ids": ids,
        "widths": 0.15 + 0.05 * frame + 0.01 * ids,
        "primvars:displayColor": np.column_stack([ids / 10, 1 - ids / 10, 0 * ids + 0.2 * frame]),
        "primvars:displayOpacity": 1 - 0.06 * ids,
        "primvars:heat": 0.05 * (ids + 2 * frame),
        "primvars:orient": turns[:, [3, 0, 1, 2]],
    }


ROCK = box((2, 1, 0.6))


def assets(sources):
    """The recipe's entries."""
    rock = Document()
    rock.add_mesh("rock", ROCK["triangles"], surface(), POSITION=ROCK["corners"], NORMAL=ROCK["normals"])
    splash, sparks, flag = (
        write_usd(sources / f"{shape.__name__}.usda", kind, [shape(frame) for frame in range(FRAMES)])
        for shape, kind in ((ring, "Mesh"), (particles, "Points"), (cloth, "Mesh"))
    )
    entries = [
        {"name": "fluid", "source": splash, "mode": "fluid"},
        {"name": "cards", "source": sparks, "mode": "sprite"},
        {"name": "rocks", "source": sparks, "mode": "sprite", "particle-mesh": str(rock.save(sources / "rock.gltf"))},
        {"name": "cloth", "source": flag, "mode": "soft"},
    ]
    return [entry | {"attribute": ["heat"], "fps": FPS} for entry in entries]


def painted(folder, package, color):
    """The package's own material, in a colour."""
    material = json.loads(json.dumps(Document(folder / f"baked/{package}_mesh.glb").doc["materials"][0]))
    material.setdefault("pbrMetallicRoughness", {})["baseColorFactor"] = [float(value) for value in color]
    material.pop("name", None)
    return material


def add_probe(document, name, triangles, points, heat, uvs):
    """What the probing shaders draw: the attribute in red, and the UVs, with V from the top, in green and blue."""
    document.doc["extensionsUsed"] = ["KHR_materials_unlit"]
    colors = np.column_stack([np.broadcast_to(heat, len(points)), uvs])
    document.add_mesh(name, triangles, UNLIT, POSITION=points, NORMAL=[[0, 0, 1]] * len(points), COLOR_0=colors)


def references(folder, placement):
    """Each case's reference. Those of cards are in the world, and the others in the mesh's space."""
    made = {name: Document() for name in ("fluid", "fluid_probe", "cloth_probe", "cards", "cards_probe", "rocks")}
    held = ring(FRAME)
    points, triangles = held["points"] + VELOCITY * SHARE / FPS, held["faceVertexIndices"]
    material = painted(folder, "fluid", [*held["primvars:displayColor"][0], 1])
    made["fluid"].add_mesh("fluid", triangles, material, POSITION=points, NORMAL=held["normals"])
    add_probe(
        made["fluid_probe"], "it", triangles, points, held["primvars:heat"], (0, 1) + held["primvars:st"] * (1, -1)
    )
    flag = cloth(FRAME + SHARE)
    uvs = (0, 1) + flag["primvars:st"] * (1, -1)
    add_probe(made["cloth_probe"], "it", flag["faceVertexIndices"], flag["points"], flag["primvars:heat"], uvs)

    now = particles(FRAME + SHARE, np.arange(9))
    size, turn = placement["scale"][0], Rotation.from_quat(placement["rotation"])
    for index, centre in enumerate(now["points"]):
        name, radius = f"particle{index}", now["widths"][index] / 2
        color = [*now["primvars:displayColor"][index], now["primvars:displayOpacity"][index]]
        card = turn.apply(centre * size) + placement["translation"] + CAMERA.apply(SQUARE * radius * size)
        facing = CAMERA.apply([[0, 0, 1]] * 4)
        made["cards"].add_mesh(name, SQUARE_TRIANGLES, painted(folder, "cards", color), POSITION=card, NORMAL=facing)
        add_probe(made["cards_probe"], name, SQUARE_TRIANGLES, card, now["primvars:heat"][index], SQUARE_UVS)
        orient = Rotation.from_quat(now["primvars:orient"][index, [1, 2, 3, 0]])
        rock = {"POSITION": centre + orient.apply(ROCK["corners"] * radius), "NORMAL": orient.apply(ROCK["normals"])}
        made["rocks"].add_mesh(name, ROCK["triangles"], painted(folder, "rocks", color), **rock)
    return made
