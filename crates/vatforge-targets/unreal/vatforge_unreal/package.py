"""A package's files, and where its assets go."""

import json
import re
from pathlib import Path

from .gltf import Json

DEFAULT_FOLDER = "/Game/VAT"
CENTIMETRES = 100.0


def asset_name(text: str) -> str:
    return re.sub(r"\W", "_", text)


def to_unreal(position: list[float]) -> tuple[float, float, float]:
    x, y, z = position
    return x * CENTIMETRES, z * CENTIMETRES, y * CENTIMETRES


class Package:
    def __init__(self, path: Path, content_folder: str) -> None:
        if not path.is_file():
            raise FileNotFoundError(f"{path} is missing: bake that package with --target unreal")
        self.path = path
        self.text = path.read_text(encoding="utf-8")
        self.description: Json = json.loads(self.text)
        if self.description["version"] not in (1, 2, 3, 4):
            raise ValueError(f"{path} is from another version of vatforge: use the scripts written beside it")
        self.manifest: Json = json.loads(path.with_suffix(".vat.json").read_text(encoding="utf-8"))
        self.name = asset_name(self.description["name"])
        self.content_folder = content_folder.rstrip("/")
        self.folder = f"{self.content_folder}/{self.name}"

    def has(self, define: str) -> bool:
        return define in self.description["defines"]

    def mesh_files(self) -> list[Path]:
        return [self.path.with_name(mesh["file"]) for mesh in self.description["meshes"]]

    def mesh_asset(self, file: Path) -> str:
        return f"{self.folder}/SM_{asset_name(file.stem)}"

    def texture_asset(self, file: str) -> str:
        """The members of a cast all get one path for each file that they share."""
        cast = self.manifest.get("cast")
        shared = [*self.manifest["position"]["files"], *(self.manifest.get("socketTexture") or {}).get("files", [])]
        folder = self.folder
        if cast and file in shared:
            folder = f"{self.content_folder}/{asset_name(cast['members'][0])}_cast"
        return f"{folder}/T_{asset_name(Path(file).stem)}"
