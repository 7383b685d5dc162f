"""The bakes that the shaders are run on. One line here puts a bake through every decoder."""

import json
import struct
from collections.abc import Callable
from os import environ
from pathlib import Path

import cv2
import numpy as np
from baked import read_image, run

CRATE = Path(__file__).resolve().parents[2]
SCOUT = CRATE.parents[1] / "testdata/scout.glb"
SQUASH = CRATE.parents[1] / "testdata/cases/awkward/squash.glb"


def edited_scout(folder: Path, edit: Callable[[dict], None]) -> Path:
    data = SCOUT.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    document = json.loads(data[20:end])
    edit(document)
    document["buffers"][0]["uri"] = "edited.bin"
    folder.mkdir()
    (folder / "edited.bin").write_bytes(data[end + 8 :])
    (folder / "edited.gltf").write_text(json.dumps(document))
    return folder / "edited.gltf"


def stepped_scout(folder: Path, every: int = 1) -> Path:
    """The scout with STEP keys in every other clip, so that clips which blend their frames meet clips which do not."""

    def step(document):
        for animation in document["animations"][::2]:
            for sampler in animation["samplers"][::every]:
                sampler["interpolation"] = "STEP"

    return edited_scout(folder, step)


def standing_scout(folder: Path) -> Path:
    """Only its arms move, so most of its points and joints are still."""

    def keep_arms(document):
        arms = [index for index, node in enumerate(document["nodes"]) if "arm" in node["name"]]
        for animation in document["animations"]:
            animation["channels"] = [each for each in animation["channels"] if each["target"]["node"] in arms]

    return edited_scout(folder, keep_arms)


def jumping_scout(folder: Path) -> Path:
    """Only some of a clip's channels are stepped, so that it blends its frames and jumps too."""
    return stepped_scout(folder, every=2)


def painted_export(folder):
    """Only an export brings animated colours: this is the scout as one, with noise for its colour texture."""
    flags = "--layout labs3-unity --clip Walk --fps 10 --mesh-format glb --fail-on never"
    run(environ["VATFORGE"], "bake", SCOUT, "-o", folder, *flags.split())
    height, width, _ = read_image(next(folder.glob("tex/scout_pos.*"))).shape
    cv2.imwrite(str(folder / "tex/scout_col.png"), np.random.default_rng(1).integers(0, 256, (height, width, 4), "u1"))
    return folder


# Name: source and flags. Those whose names start with "engines-" also go through each engine's own shader.
CASES = {
    "engines-exr16": (SCOUT, "--position-format exr16 --lods 0.5,0.25 --shadow-mesh"),
    "exr32": (SCOUT, "--position-format exr32 --tangents off"),
    "exr32-raw": (SCOUT, "--position-format exr32 --no-normalize"),
    "png16": (SCOUT, "--position-format png16 --shared-range"),
    "png8": (SCOUT, "--position-format png8 --normals none --tangents off"),
    "engines-png8x2-wrapped": (SCOUT, "--position-format png8x2 --columns 100 --max-size 512 --power-of-two"),
    "packed-png8x2": (SCOUT, "--position-format png8x2 --normals packed"),
    "packed-png16": (SCOUT, "--position-format png16 --normals packed"),
    "packed-exr32": (SCOUT, "--position-format exr32 --normals packed"),
    "engines-png11": (standing_scout, "--position-format png11 --columns 25 --max-size 256 --clip Walk --clip Wave"),
    "engines-basis": (standing_scout, "--mode basis --max-error 0.5% --lods 0.5 --clip Walk --clip Wave"),
    "basis-jumps": (jumping_scout, "--mode basis --max-error 2% --max-fetches 99 --tangents off --clip Walk"),
    "engines-exr15": (standing_scout, "--mode bone --position-format exr15 --lods 0.5,0.1 --clip Walk --clip Wave"),
    "exr15-stretched": (SQUASH, "--mode bone --position-format exr15 --skin-normals"),
    "engines-colors": (painted_export, ""),
    "bone-exr32": (SCOUT, "--mode bone --position-format exr32 --lods 0.5"),
    "bone-exr16-one-influence": (SCOUT, "--mode bone --position-format exr16 --influences 1"),
    "bone-stretched": (SQUASH, "--mode bone --position-format png16 --skin-normals"),
    "engines-bone-sockets": (SCOUT, "--mode bone --position-format png8x2 --socket hand.R --root-motion extract"),
    "engines-sockets": (SCOUT, "--socket hand.L --socket hand.R --root-motion extract"),
    "engines-jumps": (jumping_scout, "--socket hand.R"),
    "bone-jumps": (jumping_scout, "--mode bone --position-format exr32"),
    "stepped": (stepped_scout, "--rest-pose"),
}
ENGINE_CASES = [name for name in CASES if name.startswith("engines-")]
