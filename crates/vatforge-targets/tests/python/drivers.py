"""Builds Unity's C# and Unreal's C++ against stand-ins for the engines, and sends commands to the result."""

import functools
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from baked import read_glb, read_mesh, run
from cases import CRATE

TESTS = CRATE / "tests"
PLUGIN = CRATE / "unreal/plugin/Source/Vatforge"


@functools.cache
def build_folder():
    return tempfile.TemporaryDirectory()


def talk(command, preamble, lines):
    """The answers of the commands that have one."""
    text = "\n".join([*preamble, *(line.strip() for each in lines for line in each.split(";")), ""])
    result = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert result.returncode == 0 and not result.stderr, result.stderr
    return [answer for answer in map(json.loads, result.stdout.splitlines()) if answer is not None]


@functools.cache
def unity_driver():
    """Each assembly is compiled as Unity 6 does it: on its own, as C# 9, against .NET Standard 2.1."""
    dotnet, out = Path(os.environ["DOTNET_ROOT"]), Path(build_folder().name)
    friend = out / "Friend.cs"
    friend.write_text('[assembly: System.Runtime.CompilerServices.InternalsVisibleTo("Driver")]')
    references = [*dotnet.glob("packs/NETStandard.Library.Ref/*/ref/netstandard2.1/netstandard.dll")]
    for name, folder in [
        ("UnityEngine", TESTS / "unity/engine"),
        ("Vatforge", CRATE / "unity/Runtime"),
        ("Vatforge.Editor", CRATE / "unity/Editor"),
        ("Driver", TESTS / "unity"),
    ]:
        if name == "Driver":
            references[:1] = dotnet.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll")
        # Only JSON sets the fields that warning 649 is about.
        flags = ["-nologo", "-langversion:9", "-warnaserror", "-nowarn:649", f"-out:{out / name}.dll"]
        flags += [f"-target:{'exe' if name == 'Driver' else 'library'}", *(f"-r:{each}" for each in references)]
        run(dotnet / "dotnet", next(dotnet.glob("sdk/*/Roslyn/bincore/csc.dll")), *flags, friend, *folder.glob("*.cs"))
        references.append(out / f"{name}.dll")
    runtime = {"framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"}}
    (out / "Driver.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": runtime}))
    return [dotnet / "dotnet", out / "Driver.dll"]


def unity_image(package, name, file):
    meta = dict(re.findall(r"(\w+): (\d+)$", (package.folder / f"{file}.meta").read_text(), re.MULTILINE))
    height, width, _ = package.textures[name].shape
    return {
        "path": str(package.folder / file),
        "width": width,
        "height": height,
        "format": int(meta["textureFormat"]),
        "maxSize": int(meta["maxTextureSize"]),
        "srgb": meta["sRGBTexture"] == "1",
        "mipmaps": meta["enableMipMap"] == "1",
        "alphaSource": int(meta["alphaUsage"]),
        "alphaIsTransparency": meta["alphaIsTransparency"] == "1",
    }


def unity_model(path, with_vertices):
    gltf, mesh = read_glb(path)[0], read_mesh(path)
    materials = [
        gltf["materials"][each["material"]] if "material" in each else {} for each in gltf["meshes"][0]["primitives"]
    ]
    vertices = np.hstack([mesh["POSITION"] * (-1, 1, 1), mesh["TEXCOORD_1"] * (1, -1) + (0, 1)])
    return {
        "path": str(path),
        "materials": [each.get("name", "") for each in materials],
        "shaders": [
            "glTF-unlit" if "KHR_materials_unlit" in each.get("extensions", {}) else "glTF-pbr" for each in materials
        ],
        "vertices": vertices.tolist() if with_vertices else [],
    }


def unity_project(package, with_vertices=False):
    """What Project.cs reads: the files as Unity's own importers would leave them, given their .meta files."""
    description, shader = package.description, package.folder / "vatforge-unity/Shaders/VatLit.shader"
    files = [each["file"] for each in description["meshes"]] + [description["shadowMesh"]]
    properties = re.findall(r'(\w+) \(".*\) = ([\d.]*)', shader.read_text())
    return {
        "description": str(package.folder / "case.vatplay"),
        "shaderGuid": re.search(r"guid: (\w+)", shader.with_suffix(".shader.meta").read_text())[1],
        "shaderProperties": {name: float(default or 0) for name, default in properties},
        "images": [unity_image(package, each["name"], each["file"]) for each in description["textures"]],
        "models": [unity_model(package.folder / file, with_vertices) for file in files if file],
    }


def run_unity(project, *lines):
    path = Path(build_folder().name, "project.json")
    path.write_text(json.dumps(project))
    return talk([*unity_driver(), path], [], lines)


@functools.cache
def unreal_driver():
    out = Path(build_folder().name)
    own = {path.name for path in [*PLUGIN.rglob("*"), *(TESTS / "unreal").iterdir()]}
    for source in PLUGIN.glob("P*/*"):
        for header in set(re.findall(r'#include "(.*)"', source.read_text())) - own:
            (out / header).parent.mkdir(exist_ok=True)
            (out / header).write_text('#include "CoreMinimal.h"\n')
    # Unreal takes a shadowed name for an error.
    flags = ["g++", "-std=c++20", "-Wall", "-Wshadow", "-Werror", "-D_GLIBCXX_ASSERTIONS"]
    flags += [f"-I{folder}" for folder in (out, TESTS / "unreal", PLUGIN / "Public", PLUGIN / "Private")]
    run(*flags, "-fsyntax-only", PLUGIN / "Private/VatPackage.cpp")
    run(*flags, TESTS / "unreal/Driver.cpp", "-o", out / "driver")
    return [out / "driver"]


def run_unreal(description, *lines):
    def counted(items):
        return " ".join(map(str, [len(items), *items]))

    clips = description["clips"]
    tables = [
        description["socketAnchors"],
        description["socketFrames"],
        [f"clip{index}" for index in range(len(clips))],
    ]
    preamble = [counted(each) for each in (*tables, description["parts"], description["sockets"])]
    for clip in clips:
        preamble += [
            str(clip[key] + 0) for key in ("duration", "speed", "loop", "interpolate", "firstFrame", "frameCount")
        ]
        preamble += [counted(clip.get(key, [])) for key in ("jumps", "track", "trackTimes")]
        preamble += [counted([event[key] for event in clip["events"]]) for key in ("time", "name")]
    return talk(unreal_driver(), preamble, lines)
