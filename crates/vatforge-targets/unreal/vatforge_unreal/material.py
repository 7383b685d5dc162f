"""Builds a material and its instance for each of the model's materials."""

from dataclasses import dataclass, field
from pathlib import Path

import unreal

from .assets import asset_name, configure, import_texture, load_or_create
from .gltf import Glb, Json
from .graph import Graph, Library, Pin
from .node_code import pixel_code, vertex_code

Output = unreal.MaterialProperty
Sampler = unreal.MaterialSamplerType
Compression = unreal.TextureCompressionSettings

# PerInstanceCustomData 0 to 7. Each is also a parameter, which plays where there is no such data.
INSTANCE_DATA = {
    "Clip": 0.0,
    "Position": 0.0,
    "Speed": 1.0,
    "PreviousClip": 0.0,
    "PreviousPosition": 0.0,
    "PreviousSpeed": 0.0,
    "FadeStart": 0.0,
    "FadeSeconds": 0.0,
}

# Sampler, compression and sRGB for each use of an image.
IMAGE_KINDS = {
    "color": (Sampler.SAMPLERTYPE_COLOR, Compression.TC_DEFAULT, True),
    "masks": (Sampler.SAMPLERTYPE_MASKS, Compression.TC_MASKS, False),
    "normal": (Sampler.SAMPLERTYPE_NORMAL, Compression.TC_NORMALMAP, False),
}


def clock_collection(folder: str) -> unreal.MaterialParameterCollection:
    factory = unreal.MaterialParameterCollectionFactoryNew()
    collection = load_or_create(folder, "MPC_Vat", unreal.MaterialParameterCollection, factory)
    if not collection.get_editor_property("scalar_parameters"):
        scalars = {name: unreal.CollectionScalarParameter() for name in ("UseClock", "Clock", "PreviousClock")}
        for name, scalar in scalars.items():
            scalar.set_editor_property("parameter_name", name)
        configure(collection, scalar_parameters=list(scalars.values()))
    return collection


@dataclass
class MaterialBuilder:
    package: Json
    textures: dict[str, unreal.Texture2D]
    clock: unreal.MaterialParameterCollection
    glb: Glb
    folder: str
    scratch: Path
    images: dict[tuple[int, str], unreal.Texture2D] = field(default_factory=dict)

    def build(self, index: int) -> unreal.MaterialInstanceConstant:
        source = self.glb.material(index)
        name = asset_name(f"{self.package['name']}_{index + 1}_{source.get('name', 'Material')}")[:80]
        material = load_or_create(self.folder, "M_" + name, unreal.Material, unreal.MaterialFactoryNew())
        masked = source.get("alphaMode", "OPAQUE") != "OPAQUE"
        configure(
            material,
            tangent_space_normal=False,
            used_with_instanced_static_meshes=True,
            two_sided=source.get("doubleSided", False),
            blend_mode=unreal.BlendMode.BLEND_MASKED if masked else unreal.BlendMode.BLEND_OPAQUE,
            opacity_mask_clip_value=source.get("alphaCutoff", 0.5),
        )
        graph = Graph(material)
        vertex = self.vertex_node(graph)
        graph.finish(vertex, Output.MP_WORLD_POSITION_OFFSET)
        graph.finish(self.normal(graph, vertex, source), Output.MP_NORMAL)
        self.base_color(graph, vertex, index)
        self.other_maps(graph, source)
        Library.layout_material_expressions(material)
        Library.recompile_material(material)

        factory = unreal.MaterialInstanceConstantFactoryNew()
        instance = load_or_create(self.folder, "MI_" + name, unreal.MaterialInstanceConstant, factory)
        Library.set_material_instance_parent(instance, material)
        return instance

    def vertex_node(self, graph: Graph) -> Pin:
        inputs = {
            "IndexUv": graph.node(unreal.MaterialExpressionTextureCoordinate, coordinate_index=self.package["indexUv"]),
            "RestPosition": graph.node(unreal.MaterialExpressionPreSkinnedPosition),
            "RestNormal": graph.node(unreal.MaterialExpressionPreSkinnedNormal),
            "RestTangentWorld": graph.node(unreal.MaterialExpressionVertexTangentWS),
            "Clock": self.clock_node(graph),
            "Socket": graph.scalar("Socket", -1.0),
        }
        for name, axis in (("AxisX", (1, 0, 0)), ("AxisY", (0, 1, 0)), ("AxisZ", (0, 0, 1))):
            to_world = graph.node(
                unreal.MaterialExpressionTransform,
                transform_source_type=unreal.MaterialVectorCoordTransformSource.TRANSFORMSOURCE_INSTANCE,
                transform_type=unreal.MaterialVectorCoordTransform.TRANSFORM_WORLD,
            )
            constant = graph.node(unreal.MaterialExpressionConstant3Vector, constant=unreal.LinearColor(*axis))
            inputs[name] = graph.wire(to_world, {"": constant})
        for index, (name, default) in enumerate(INSTANCE_DATA.items()):
            data = graph.node(unreal.MaterialExpressionPerInstanceCustomData, data_index=index)
            inputs[name] = graph.wire(data, {"": graph.scalar(name, default)})
        for name, texture in self.textures.items():
            inputs[f"{name}In"] = graph.node(
                unreal.MaterialExpressionTextureObjectParameter,
                parameter_name=name,
                texture=texture,
                sampler_type=Sampler.SAMPLERTYPE_LINEAR_COLOR,
            )
        outputs = {"Normal": 3, "Tangent": 3, "Color": 3, "Opacity": 1}
        return graph.custom("VAT vertex", vertex_code(self.package), inputs, outputs)

    def clock_node(self, graph: Graph) -> Pin:
        """The engine's time, until the game sets UseClock and keeps a clock of its own."""
        use, now, before = (
            graph.node(unreal.MaterialExpressionCollectionParameter, collection=self.clock, parameter_name=name)
            for name in ("UseClock", "Clock", "PreviousClock")
        )
        own = graph.node(unreal.MaterialExpressionPreviousFrameSwitch)
        graph.wire(own, {"Current Frame": now, "Previous Frame": before})
        choice = graph.node(unreal.MaterialExpressionLinearInterpolate)
        return graph.wire(choice, {"A": graph.node(unreal.MaterialExpressionTime), "B": own, "Alpha": use})

    def normal(self, graph: Graph, vertex: Pin, source: Json) -> Pin:
        normal = graph.to_pixels(vertex.output("Normal"))
        reference = source.get("normalTexture")
        texel = self.sample(graph, "NormalMap", reference, "normal")
        if reference and texel:
            relative = unreal.WorldPositionIncludedOffsets.WPT_CAMERA_RELATIVE
            inputs = {
                "Normal": normal,
                "Tangent": graph.to_pixels(vertex.output("Tangent")),
                "Position": graph.node(unreal.MaterialExpressionWorldPosition, world_position_shader_offset=relative),
                "Uv": self.uv(graph, reference),
                "Texel": texel.output("RGB"),
                "Strength": graph.scalar("NormalStrength", reference.get("scale", 1.0)),
            }
            normal = graph.custom("VAT normal map", pixel_code(self.package), inputs, {})
        if source.get("doubleSided"):
            normal = graph.multiply(normal, graph.node(unreal.MaterialExpressionTwoSidedSign))
        return normal

    def base_color(self, graph: Graph, vertex: Pin, index: int) -> None:
        pbr = self.glb.material(index).get("pbrMetallicRoughness", {})
        color = graph.color("BaseColor", pbr.get("baseColorFactor", [1.0] * 4))
        alpha = color.output("A")
        tints = [self.sample(graph, "BaseColorMap", pbr.get("baseColorTexture"), "color")]
        if self.glb.has_colors(index):
            tints.append(graph.node(unreal.MaterialExpressionVertexColor))
        for tint in filter(None, tints):
            color, alpha = graph.multiply(color, tint), graph.multiply(alpha, tint.output("A"))
        if "VAT_COLORS" in self.package["defines"]:
            color = graph.multiply(color, graph.to_pixels(vertex.output("Color")))
            alpha = graph.multiply(alpha, graph.to_pixels(vertex.output("Opacity")))
        graph.finish(color, Output.MP_BASE_COLOR)
        graph.finish(alpha, Output.MP_OPACITY_MASK)

    def other_maps(self, graph: Graph, source: Json) -> None:
        pbr = source.get("pbrMetallicRoughness", {})
        packed = self.sample(graph, "MetallicRoughnessMap", pbr.get("metallicRoughnessTexture"), "masks")
        glow = self.sample(graph, "EmissiveMap", source.get("emissiveTexture"), "color")
        for factor, texel, channel, output in (
            (graph.scalar("Metallic", pbr.get("metallicFactor", 1.0)), packed, "B", Output.MP_METALLIC),
            (graph.scalar("Roughness", pbr.get("roughnessFactor", 1.0)), packed, "G", Output.MP_ROUGHNESS),
            (graph.color("Emissive", source.get("emissiveFactor", [0.0] * 3)), glow, "RGB", Output.MP_EMISSIVE_COLOR),
        ):
            graph.finish(graph.multiply(factor, texel.output(channel)) if texel else factor, output)

    def uv(self, graph: Graph, reference: Json) -> Pin:
        return graph.node(unreal.MaterialExpressionTextureCoordinate, coordinate_index=reference.get("texCoord", 0))

    def sample(self, graph: Graph, name: str, reference: Json | None, kind: str) -> Pin | None:
        texture = self.image(reference["index"], kind) if reference else None
        if not reference or not texture:
            return None
        node = graph.node(
            unreal.MaterialExpressionTextureSampleParameter2D,
            parameter_name=name,
            texture=texture,
            sampler_type=IMAGE_KINDS[kind][0],
        )
        return graph.wire(node, {"": self.uv(graph, reference)})

    def image(self, index: int, kind: str) -> unreal.Texture2D | None:
        if (index, kind) not in self.images:
            image = self.glb.image(index)
            if not image:
                unreal.log_warning(f"vatforge: texture {index} is neither PNG nor JPEG; add it to the material by hand")
                return None
            file = self.scratch / f"{asset_name(self.package['name'])}_{kind}{index}{image[0]}"
            file.write_bytes(image[1])
            _, compression, srgb = IMAGE_KINDS[kind]
            self.images[index, kind] = import_texture(file, self.folder, compression_settings=compression, srgb=srgb)
        return self.images[index, kind]
