"""The bakes that the shaders are run on. One line here puts a bake through every decoder."""

from os import environ
from pathlib import Path

CRATE = Path(__file__).resolve().parents[2]
SCOUT = CRATE.parents[1] / "testdata/scout.glb"
STEPPED = Path(environ["SHARED"]) / "corpus/khronos/InterpolationTest/InterpolationTest.gltf"
SQUASH = Path(environ["SHARED"]) / "cases/awkward/squash.glb"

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
    "bone-exr32": (SCOUT, "--mode bone --position-format exr32 --lods 0.5"),
    "bone-exr16-one-influence": (SCOUT, "--mode bone --position-format exr16 --influences 1"),
    "bone-stretched": (SQUASH, "--mode bone --position-format png16 --skin-normals"),
    "engines-bone": (SCOUT, "--mode bone --position-format png8x2"),
    "stepped": (STEPPED, "--rest-pose"),
}
ENGINE_CASES = [name for name in CASES if name.startswith("engines-")]
