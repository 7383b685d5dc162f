"""Puts the GLB of `vatforge scatter` into the open level."""

from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from urllib.parse import unquote

import unreal

from .assets import subsystem
from .gltf import Glb, Json
from .importer import import_package
from .package import CENTIMETRES, DEFAULT_FOLDER, Package, to_unreal

SHORT_ONE = 32767
ALL_PARTS = 2**24 - 1


def place_field(path: Path, content_folder: str = DEFAULT_FOLDER) -> list[unreal.Actor]:
    """Imports the variants' packages, and adds an actor with an instanced static mesh for each variant."""
    glb = Glb(path)
    index = glb.json.get("extras", {}).get("vatforgeScatter", {})
    if index.get("version") not in (1, 2):
        raise ValueError(f"{path} is not a field that these scripts know: give the GLB that `vatforge scatter` wrote")
    packages = [package_of(variant, path, content_folder) for variant in index["variants"]]
    meshes = {file: import_package(file, content_folder) for file in dict.fromkeys(each.path for each in packages)}
    actors = []
    for number, (variant, package) in enumerate(zip(index["variants"], packages)):
        nodes = [node for node in glb.json.get("nodes", []) if node.get("mesh") == number]
        instances = [instance for node in nodes for instance in instances_of(glb, node, package)]
        if instances:
            actor = subsystem(unreal.EditorActorSubsystem).spawn_actor_from_class(
                unreal.Actor.static_class(), unreal.Vector()
            )
            actor.set_actor_label(f"{path.stem} {variant['name']}")
            fill(add_component(actor), meshes[package.path], package, instances)
            actors.append(actor)
    return actors


def package_of(variant: Json, field: Path, content_folder: str) -> Package:
    stem = unquote(variant["package"]).removesuffix(".vat.json")
    package = Package((field.parent / f"{stem}.vatplay").resolve(), content_folder)
    parts = package.description.get("parts", [])
    if variant.get("parts", parts) != parts:
        raise ValueError(f"{package.path.name} has other parts than when {field.name} was made: scatter again")
    return package


def instances_of(glb: Glb, node: Json, package: Package) -> Iterator[tuple[unreal.Transform, list[float]]]:
    """Each instance's transform, and as much of its custom data as it needs."""
    attributes, clips = node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"], package.description["clips"]
    columns = [glb.rows(attributes[name]) for name in ("TRANSLATION", "ROTATION", "SCALE", "_VAT_PLAYBACK")]
    has_look = "_COLOR_0" in attributes or "_VAT_PARTS" in attributes
    tints = glb.rows(attributes["_COLOR_0"]) if "_COLOR_0" in attributes else repeat((1.0,) * 3)
    masks = glb.rows(attributes["_VAT_PARTS"]) if "_VAT_PARTS" in attributes else repeat((ALL_PARTS,) * 4)
    for position, (x, y, z, w), scale, (clip, phase, speed), tint, mask in zip(*columns, tints, masks):
        if not 0 <= clip < len(clips):
            raise ValueError(f"The field plays a clip that {package.path.name} lacks: scatter again")
        length = (x * x + y * y + z * z + w * w) ** 0.5
        transform = unreal.Transform()
        transform.translation = unreal.Vector(*to_unreal(list(position)))
        # Swapping two axes mirrors the space, which reverses every turn.
        transform.rotation = unreal.Quat(-x / length, -z / length, -y / length, w / length)
        transform.scale3d = unreal.Vector(*scale)
        data = [clip, phase / SHORT_ONE * clips[int(clip)]["duration"], speed / 1000]
        yield transform, [*data, *[0.0] * 5, *tint, *(ALL_PARTS - bits for bits in mask)] if has_look else data


def add_component(actor: unreal.Actor) -> unreal.InstancedStaticMeshComponent:
    kind = unreal.InstancedStaticMeshComponent
    subobjects = unreal.get_engine_subsystem(unreal.SubobjectDataSubsystem)
    if subobjects:
        root = subobjects.k2_gather_subobject_data_for_instance(actor)[0]
        subobjects.add_new_subobject(unreal.AddNewSubobjectParams(root, kind.static_class()))
    component = actor.get_component_by_class(kind.static_class())
    if not isinstance(component, kind):
        raise TypeError("Unreal added no instanced static mesh to the field's actor: the Output Log says why")
    return component


def fill(
    component: unreal.InstancedStaticMeshComponent,
    mesh: unreal.StaticMesh,
    package: Package,
    instances: list[tuple[unreal.Transform, list[float]]],
) -> None:
    component.set_static_mesh(mesh)
    # A collider would keep the rest pose, and a large field of them is slow to load.
    component.set_collision_profile_name(unreal.Name("NoCollision"))
    component.set_cull_distances(0, round(package.description["cullDistance"] * CENTIMETRES))
    component.set_num_custom_data_floats(len(instances[0][1]))
    component.add_instances([transform for transform, _ in instances], False)  # type: ignore[arg-type]
    for index, (_, data) in enumerate(instances):
        for slot, value in enumerate(data):
            component.set_custom_data_value(index, slot, value, index + 1 == len(instances))
