"""Builds a material and its instance for each of the model's materials."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

import unreal

from .assets import configure, import_texture, load_or_create
from .gltf import Glb, Json
from .graph import Graph, Library, Pin
from .node_code import pixel_code, uv_transform_code
from .package import Package, asset_name
from .vertex_node import VertexNode

Output = unreal.MaterialProperty
Sampler = unreal.MaterialSamplerType
Compression = unreal.TextureCompressionSettings

# Sampler, compression and sRGB for each use of an image.
IMAGE_KINDS = {
    "color": (Sampler.SAMPLERTYPE_COLOR, Compression.TC_DEFAULT, True),
    "masks": (Sampler.SAMPLERTYPE_MASKS, Compression.TC_MASKS, False),
    "normal": (Sampler.SAMPLERTYPE_NORMAL, Compression.TC_NORMALMAP, False),
}
# The blend mode for each of glTF's alpha modes, and the output that takes the alpha.
ALPHA_MODES = {
    "OPAQUE": (unreal.BlendMode.BLEND_OPAQUE, Output.MP_OPACITY_MASK),
    "MASK": (unreal.BlendMode.BLEND_MASKED, Output.MP_OPACITY_MASK),
    "BLEND": (unreal.BlendMode.BLEND_TRANSLUCENT, Output.MP_OPACITY),
}
WRAPS = {33071: unreal.TextureAddress.TA_CLAMP, 33648: unreal.TextureAddress.TA_MIRROR}


def extension(owner: Json, name: str) -> Json:
    return dict(owner.get("extensions", {}).get(name, {}))


@dataclass
class MaterialBuilder:
    package: Package
    vertex: VertexNode
    glb: Glb
    scratch: Path
    images: dict[tuple[int, str], unreal.Texture2D] = field(default_factory=dict)

    def build(self, index: int) -> unreal.MaterialInstanceConstant:
        folder, title = self.package.folder, self.glb.material(index).get("name", "Material")
        name = asset_name(f"{self.package.name}_{index + 1}_{title}")[:80]
        material = load_or_create(f"{folder}/M_{name}", unreal.Material, unreal.MaterialFactoryNew())
        Surface(self, index, material).build()
        Library.layout_material_expressions(material)
        Library.recompile_material(material)

        factory = unreal.MaterialInstanceConstantFactoryNew()
        instance = load_or_create(f"{folder}/MI_{name}", unreal.MaterialInstanceConstant, factory)
        Library.set_material_instance_parent(instance, material)
        return instance

    def image(self, index: int, kind: str) -> unreal.Texture2D | None:
        if (index, kind) not in self.images:
            image = self.glb.image(index)
            if not image:
                unreal.log_warning(f"vatforge: texture {index} is neither PNG nor JPEG; add it to the material by hand")
                return None
            file = self.scratch / f"{self.package.name}_{kind}{index}{image[0]}"
            file.write_bytes(image[1])
            _, compression, srgb = IMAGE_KINDS[kind]
            sampler = self.glb.sampler(index)
            across, down = (WRAPS.get(sampler.get(key, 0), unreal.TextureAddress.TA_WRAP) for key in ("wrapS", "wrapT"))
            path = f"{self.package.folder}/T_{file.stem}"
            self.images[index, kind] = import_texture(
                file, path, compression_settings=compression, srgb=srgb, address_x=across, address_y=down
            )
        return self.images[index, kind]


class Surface:
    """The graph of one glTF material."""

    def __init__(self, builder: MaterialBuilder, index: int, material: unreal.Material) -> None:
        self.builder, self.package, self.index = builder, builder.package, index
        self.source = builder.glb.material(index)
        self.pbr: Json = self.source.get("pbrMetallicRoughness", {})
        self.graph = Graph(material)
        self.vertex = builder.vertex.add_to(self.graph)
        self.interpolated: dict[str, Pin] = {}

    def build(self) -> None:
        graph, source = self.graph, self.source
        blend_mode, alpha_output = ALPHA_MODES[source.get("alphaMode", "OPAQUE")]
        is_unlit = "KHR_materials_unlit" in source.get("extensions", {})
        models = unreal.MaterialShadingModel
        configure(
            graph.material,
            tangent_space_normal=False,
            used_with_instanced_static_meshes=True,
            two_sided=source.get("doubleSided", False),
            blend_mode=blend_mode,
            opacity_mask_clip_value=source.get("alphaCutoff", 0.5),
            shading_model=models.MSM_UNLIT if is_unlit else models.MSM_DEFAULT_LIT,
            translucency_lighting_mode=unreal.TranslucencyLightingMode.TLM_SURFACE_PER_PIXEL_LIGHTING,
        )
        graph.finish(self.vertex, Output.MP_WORLD_POSITION_OFFSET)
        color, alpha = self.base_color()
        graph.finish(alpha, alpha_output)
        light = color if is_unlit else self.emission()
        if self.package.has("VAT_ATTRIBUTES"):
            light = graph.add(light, graph.multiply(graph.color("GlowColor", [0.0] * 3), self.from_vertex("Glow")))
            # It costs nothing until someone wires it up, in a copy of the material.
            names = ", ".join(each["name"] for each in self.package.description["attributes"])
            configure(self.from_vertex("Attributes").node, desc=f"Attributes, from red on: {names}")
        graph.finish(light, Output.MP_EMISSIVE_COLOR)
        if not is_unlit:
            graph.finish(color, Output.MP_BASE_COLOR)
            graph.finish(self.normal(), Output.MP_NORMAL)
            self.masks()

    def from_vertex(self, output: str) -> Pin:
        """A material has few interpolators, so each output gets one at most."""
        if output not in self.interpolated:
            self.interpolated[output] = self.graph.to_pixels(self.vertex.output(output))
        return self.interpolated[output]

    def base_color(self) -> tuple[Pin, Pin]:
        graph = self.graph
        color = graph.color("BaseColor", self.pbr.get("baseColorFactor", [1.0] * 4))
        alpha = color.output("A")
        tints = [self.sample("BaseColorMap", self.pbr.get("baseColorTexture"), "color")]
        if self.builder.glb.has_colors(self.index):
            tints.append(graph.node(unreal.MaterialExpressionVertexColor))
        for tint in filter(None, tints):
            color, alpha = graph.multiply(color, tint), graph.multiply(alpha, tint.output("A"))
        if self.package.has("VAT_COLORS"):
            alpha = graph.multiply(alpha, self.from_vertex("Opacity"))
        return graph.multiply(color, self.from_vertex("Color")), alpha

    def emission(self) -> Pin:
        strength = extension(self.source, "KHR_materials_emissive_strength").get("emissiveStrength", 1.0)
        factor = self.graph.color(
            "Emissive", [each * strength for each in self.source.get("emissiveFactor", [0.0] * 3)]
        )
        texel = self.sample("EmissiveMap", self.source.get("emissiveTexture"), "color")
        return self.graph.multiply(factor, texel.output("RGB")) if texel else factor

    def normal(self) -> Pin:
        graph, normal = self.graph, self.from_vertex("Normal")
        reference = self.source.get("normalTexture")
        texel = self.sample("NormalMap", reference, "normal")
        if reference and texel:
            relative = unreal.WorldPositionIncludedOffsets.WPT_CAMERA_RELATIVE
            inputs = {
                "Normal": normal,
                "Position": graph.node(unreal.MaterialExpressionWorldPosition, world_position_shader_offset=relative),
                "Uv": self.uv(reference),
                "Texel": texel.output("RGB"),
                "Strength": graph.scalar("NormalStrength", reference.get("scale", 1.0)),
            }
            if any(map(self.package.has, ("VAT_TANGENTS", "VAT_BONES", "VAT_BASIS_TANGENTS"))):
                inputs["Tangent"] = self.from_vertex("Tangent")
            normal = graph.custom("VAT normal map", pixel_code(self.package.description), inputs, {})
        if self.source.get("doubleSided"):
            normal = graph.multiply(normal, graph.node(unreal.MaterialExpressionTwoSidedSign))
        return normal

    def masks(self) -> None:
        graph = self.graph
        packed = self.sample("MetallicRoughnessMap", self.pbr.get("metallicRoughnessTexture"), "masks")
        for name, channel, output in (("Metallic", "B", Output.MP_METALLIC), ("Roughness", "G", Output.MP_ROUGHNESS)):
            factor = graph.scalar(name, self.pbr.get(f"{name.lower()}Factor", 1.0))
            graph.finish(graph.multiply(factor, packed.output(channel)) if packed else factor, output)
        reference = self.source.get("occlusionTexture")
        texel = self.sample("OcclusionMap", reference, "masks")
        if reference and texel:
            open_sky = graph.node(unreal.MaterialExpressionConstant, r=1.0)
            strength = graph.scalar("OcclusionStrength", reference.get("strength", 1.0))
            graph.finish(graph.choose(open_sky, texel.output("R"), strength), Output.MP_AMBIENT_OCCLUSION)

    def uv(self, reference: Json) -> Pin:
        if self.package.has("VAT_UVS"):
            return self.from_vertex("Uv")
        index = extension(reference, "KHR_texture_transform").get("texCoord", reference.get("texCoord", 0))
        return self.graph.node(unreal.MaterialExpressionTextureCoordinate, coordinate_index=index)

    def sample(self, name: str, reference: Json | None, kind: str) -> Pin | None:
        texture = self.builder.image(reference["index"], kind) if reference else None
        if not reference or not texture:
            return None
        uv, transform = self.uv(reference), extension(reference, "KHR_texture_transform")
        if transform:
            uv = self.graph.custom("UV transform", uv_transform_code(transform), {"Uv": uv}, {}, width=2)
        node = self.graph.node(
            unreal.MaterialExpressionTextureSampleParameter2D,
            parameter_name=name,
            texture=texture,
            sampler_type=IMAGE_KINDS[kind][0],
        )
        return self.graph.wire(node, {"": uv})
