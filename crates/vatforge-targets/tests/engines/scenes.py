"""The bakes that the engines play, and for each case the reference that it must look like."""

import json
import subprocess
from os import environ
from pathlib import Path

import models
import simulations
from documents import Document
from scipy.spatial.transform import Rotation

TESTDATA = Path(__file__).resolve().parents[4] / "testdata"
SCOUT = TESTDATA / "scout.glb"
RANGER = TESTDATA / "tutorial/ranger.glb"

STILL = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}
TURN = Rotation.from_euler("yx", [40, 10], degrees=True).as_quat().tolist()
TURNED = {"translation": [0.1, 0.05, 0], "rotation": TURN, "scale": [1.3, 1, 0.9]}
MIRRORED = TURNED | {"scale": [-1.3, 1, 0.9]}

PLAN = """
area: {size: 8}
cell: 4
variants:
  - {package: ranger.vat.json, density: 0.5, parts: [["hat_*"]], tints: ["#c03030", "#3060c0"], speed: [0.5, 2]}
  - {package: bone.vat.json, density: 0.25, scale: [1, 2]}
"""


def run(*command, cwd=None):
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False, cwd=cwd)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def bake(folder: Path, sources: Path, target):
    """Bakes every package into `folder/baked`, and scatters a field there."""
    swatches = str(models.swatches().save(sources / "swatches.gltf"))
    steps = [{"name": "left", "time": 0}, {"name": "right", "time": 0.5}]
    clips = [{"name": "Walk", "events": steps}, {"name": "Wave", "loop": False}, {"name": "Stride"}]
    rigged = {"socket": ["hand.R"], "lods": [0.4, 0.1, 0.03], "shadow-mesh": True, "root-motion": "extract"}
    outfits = {"part": ["hat_*", "gear_*"], "untinted": ["body", "gear_*"], "clips-from": str(SCOUT), "clips": ["Walk"]}
    body = {"source": str(SCOUT), "clips": ["Walk"], "include": "body"}
    assets = [
        {"name": "soft", "mode": "soft", "position-format": "png11", "tangents": "off", **body},
        {"name": "basis", "mode": "basis", "max-error": "0.5%", "max-fetches": 64, **body},
        {"name": "bone", "source": str(SCOUT), "mode": "bone", "position-format": "exr15", "clips": clips, **rigged},
        {"name": "ranger", "source": str(RANGER), "mode": "bone", "position-format": "png8x2", **outfits},
        {"name": "swatches", "source": swatches, "mode": "soft", "part": ["*"]},
        *simulations.assets(sources),
    ]
    recipe = {"output": str(folder / "baked"), "defaults": {"target": target, "check": False}, "assets": assets}
    (sources / "vatforge.yaml").write_text(json.dumps(recipe))
    run(environ["VATFORGE"], "build", sources / "vatforge.yaml")
    (folder / "baked/field.yaml").write_text(PLAN)
    run(environ["VATFORGE"], "scatter", "field.yaml", "-o", "field.glb", "--csv", "field.csv", cwd=folder / "baked")


def sampled(folder, sources, package, flags):
    run(environ["VATFORGE"], "sample", folder / f"baked/{package}.vat.json", "-o", sources / "pose.glb", *flags.split())
    return Document(sources / "pose.glb")


def write_cases(folder: Path, sources: Path):
    """Writes `cases.json` and the references, and returns the cases by name."""
    cases = {}

    def case(name, package, clip, time, reference, placement=TURNED, **more):
        """`reference` is a document, or the name of an earlier case."""
        if isinstance(reference, Document):
            reference.place(more.pop("reference_placement", placement)).save(folder / f"references/{name}.gltf")
            reference = name
        cases[name] = {"name": name, "package": package, "clip": clip, "time": time, "reference": reference}
        cases[name] |= placement | more

    def scout(clip, time):
        return Document(SCOUT).pose(SCOUT, clip, time)

    def swatches(time):
        return Document(sources / "swatches.gltf").pose(sources / "swatches.gltf", "Swing", time)

    case("soft", "soft", "Walk", 0.31, scout("Walk", 0.31).keep_meshes(["body"]))
    case("a_day_later", "soft", "Walk", 0.31, "soft", loops=86400)
    case("wrong_time", "soft", "Walk", 0.41, "soft")
    case("basis", "basis", "Walk", 0.31, sampled(folder, sources, "basis", "--clip Walk --time 0.31"))
    box = {"socket": "hand.R", "size": models.PROP_SIZE, "offset": models.PROP_OFFSET}
    case("bone", "bone", "Wave", 0.72, models.add_prop(scout("Wave", 0.72), "hand.R"), prop=box)
    case("mirrored", "bone", "Wave", 0.72, models.add_prop(scout("Wave", 0.72), "hand.R"), MIRRORED, prop=box)
    # Engines fade joints and we fade vertices, so here the reference is the decoder in Rust.
    mixed = sampled(folder, sources, "bone", "--clip Walk --time 0.3 --blend-clip Wave --blend-time 0.7 --blend 0.4")
    case("mid_fade", "bone", "Wave", 0.7, mixed, fading={"clip": "Walk", "time": 0.3, "share": 0.4})
    worn, red = ["hat_cone", "gear_staff"], [0.8, 0.1, 0.05]
    ranger = Document(RANGER).pose(SCOUT, "Walk", 0.3).keep_meshes(["body", "coat", *worn])
    case("outfit", "ranger", "Walk", 0.3, ranger.tint(["coat", "hat_cone"], red), parts=worn, tint=red)
    case("materials", "swatches", "Swing", 0.27, swatches(0.27), STILL)
    # The leaf is symmetric when it has not swung, so a mirror must change nothing, on either of its sides.
    for side, turn in {"front": TURN, "back": [0, 1, 0, 0]}.items():
        plain, leaf = STILL | {"rotation": turn}, swatches(0).keep_meshes(["leaf"])
        mirror = plain | {"scale": [-1, 1, 1], "sunless": True}
        case(f"mirrored_{side}", "swatches", "Swing", 0, leaf, mirror, parts=["leaf"], reference_placement=plain)
    # A card keeps its shape only on an instance whose scale is even.
    even = TURNED | {"scale": [1.1] * 3}
    for name, reference in simulations.references(folder, even).items():
        package = name.removesuffix("_probe")
        clip = json.loads((folder / f"baked/{package}.vat.json").read_text())["clips"][0]["name"]
        # In Bevy, cards turn to the sun for their shadows, which their reference cannot do.
        more = {"sunless": True, "reference_placement": STILL} if package == "cards" else {}
        case(name, package, clip, simulations.TIME, reference, even, attributes=name != package, **more)
    (folder / "cases.json").write_text(json.dumps(list(cases.values())))
    return cases


ALIKE = [
    *["soft", "a_day_later", "basis", "bone", "mirrored", "mid_fade", "outfit", "materials"],
    *["mirrored_front", "mirrored_back", "fluid", "cards", "rocks", "fluid_probe", "cards_probe", "cloth_probe"],
]
