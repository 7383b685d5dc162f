"""Draco and meshopt files, held against what their makers' decoders give; and images that are not decoded at all."""

import io
import json
import os
import struct
import subprocess
import sys
from pathlib import Path

import check_bake
import pytest
from baked import Baked, corpus
from PIL import Image

NODE_TOOLS = Path(os.environ["NODE_TOOLS"])
SCOUT = Path(__file__).parents[4] / "testdata/scout.glb"
EXT, KHR = "EXT_meshopt_compression", "KHR_meshopt_compression"


def prove(source, out, twin=None):
    plain, tools = out / "plain.glb", Path(check_bake.__file__).parent
    subprocess.run(["node", tools / "decompress.mjs", twin or source, plain], cwd=NODE_TOOLS, check=True)
    command = [sys.executable, check_bake.__file__, plain, Baked(source, out).path, "--frames", "12"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result


def gltfpack(source, packed, *flags):
    subprocess.run([NODE_TOOLS / "node_modules/.bin/gltfpack", "-i", source, "-o", packed, *flags], check=True)
    return json.loads(packed.read_text())


@pytest.mark.corpus
def test_every_public_model(tmp_path_factory):
    sources = sorted(corpus("compressed").glob("**/*.gl[tb]*"))
    assert len(sources) >= 2
    for source in sources:
        prove(source, tmp_path_factory.mktemp("model"))


@pytest.mark.parametrize("public_model", [None, pytest.param("khronos/CesiumMan.glb", marks=pytest.mark.corpus)])
@pytest.mark.parametrize(
    ("flags", "extension"), [("-c", EXT), ("-cc -vpf", EXT), ("-cc -ce khr", KHR), ("-cz", KHR), ("-cf", EXT)]
)
def test_gltfpacks_output(tmp_path, public_model, flags, extension):
    source = corpus(public_model) if public_model else SCOUT
    document = gltfpack(source, tmp_path / "packed.gltf", *flags.split())
    assert extension in document["extensionsUsed"]
    # glTF-Transform knows only the older name and one buffer, but the decoder under it reads both kinds of stream.
    if "uri" in document["buffers"][1]:
        (tmp_path / document["buffers"][1].pop("uri")).unlink()
        document["extensionsRequired"].append(extension)
    (tmp_path / "twin.gltf").write_text(json.dumps(document).replace(KHR, EXT))
    prove(tmp_path / "packed.gltf", tmp_path, tmp_path / "twin.gltf")


def webp():
    file = io.BytesIO()
    Image.new("RGB", (4, 4), "red").save(file, "WEBP")
    return file.getvalue()


def ktx2():
    """The header of a 4 x 4 image, and stand-in data: a baker has no reason to read further."""
    return b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<9I", 0, 1, 4, 4, 0, 0, 1, 1, 0) + bytes(range(128))


@pytest.mark.parametrize(("make", "extension"), [(webp, "EXT_texture_webp"), (ktx2, "KHR_texture_basisu")])
def test_images_pass_through(tmp_path, make, extension):
    source, kind = tmp_path / "packed.gltf", make.__name__
    document = gltfpack(SCOUT, source, "-cc")
    (tmp_path / f"skin.{kind}").write_bytes(make())
    document["images"] = [{"uri": f"skin.{kind}"}]
    document["textures"] = [{"extensions": {extension: {"source": 0}}} for _ in document["textures"]]
    for key in ("extensionsUsed", "extensionsRequired"):
        document[key].append(extension)
    source.write_text(json.dumps(document))

    mesh = Baked(source, tmp_path).mesh.doc
    assert [image["mimeType"] for image in mesh["images"]] == [f"image/{kind}"]
    assert all(texture["extensions"] == {extension: {"source": 0}} for texture in mesh["textures"])
    assert extension in mesh["extensionsRequired"] and EXT not in mesh["extensionsUsed"]
    assert make() in (tmp_path / "model_mesh.glb").read_bytes()
