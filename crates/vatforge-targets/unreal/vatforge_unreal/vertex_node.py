"""The Custom node that animates a vertex, and the nodes that feed it."""

from dataclasses import dataclass

import unreal

from .assets import configure, load_or_create
from .graph import Graph, Pin
from .node_code import vertex_code
from .package import Package

Space = unreal.MaterialVectorCoordTransformSource

# PerInstanceCustomData, in order. Each is also a parameter, which plays where there is no such data.
INSTANCE_DATA = {
    "Clip": 0.0,
    "Position": 0.0,
    "Speed": 1.0,
    "PreviousClip": 0.0,
    "PreviousPosition": 0.0,
    "PreviousSpeed": 0.0,
    "FadeStart": 0.0,
    "FadeSeconds": 0.0,
    "TintR": 1.0,
    "TintG": 1.0,
    "TintB": 1.0,
    "HiddenParts0": 0.0,
    "HiddenParts1": 0.0,
    "HiddenParts2": 0.0,
    "HiddenParts3": 0.0,
    "Epoch": 0.0,
}
OUTPUTS = {"Normal": 3, "Tangent": 3, "Color": 3, "Opacity": 1, "Uv": 2, "Attributes": 4, "Glow": 1}


def clock_collection(folder: str) -> unreal.MaterialParameterCollection:
    factory = unreal.MaterialParameterCollectionFactoryNew()
    collection = load_or_create(f"{folder}/MPC_Vat", unreal.MaterialParameterCollection, factory)
    if not collection.get_editor_property("scalar_parameters"):
        scalars = {name: unreal.CollectionScalarParameter() for name in ("UseClock", "Clock", "PreviousClock")}
        for name, scalar in scalars.items():
            scalar.set_editor_property("parameter_name", name)
        configure(collection, scalar_parameters=list(scalars.values()))
    return collection


def texture_inputs(graph: Graph, textures: dict[str, unreal.Texture2D]) -> dict[str, Pin]:
    return {
        f"{name}In": graph.node(
            unreal.MaterialExpressionTextureObjectParameter,
            parameter_name=name,
            texture=texture,
            sampler_type=unreal.MaterialSamplerType.SAMPLERTYPE_LINEAR_COLOR,
        )
        for name, texture in textures.items()
    }


def axes(graph: Graph, names: tuple[str, str, str], space: unreal.MaterialVectorCoordTransformSource) -> dict[str, Pin]:
    """A space's three axes in the world."""
    pins = {}
    for name, axis in zip(names, ((1, 0, 0), (0, 1, 0), (0, 0, 1))):
        world = unreal.MaterialVectorCoordTransform.TRANSFORM_WORLD
        to_world = graph.node(unreal.MaterialExpressionTransform, transform_source_type=space, transform_type=world)
        constant = graph.node(unreal.MaterialExpressionConstant3Vector, constant=unreal.LinearColor(*axis))
        pins[name] = graph.wire(to_world, {"": constant})
    return pins


@dataclass
class VertexNode:
    package: Package
    textures: dict[str, unreal.Texture2D]
    clock: unreal.MaterialParameterCollection

    def add_to(self, graph: Graph) -> Pin:
        description = self.package.description
        inputs = {
            "IndexUv": graph.node(unreal.MaterialExpressionTextureCoordinate, coordinate_index=description["indexUv"]),
            "RestPosition": graph.node(unreal.MaterialExpressionPreSkinnedPosition),
            "RestNormal": graph.node(unreal.MaterialExpressionPreSkinnedNormal),
            "RestTangentWorld": graph.node(unreal.MaterialExpressionVertexTangentWS),
            "Clock": self.clock_node(graph),
            "CrowdEpoch": graph.scalar("CrowdEpoch", 0.0),
            "Socket": graph.scalar("Socket", -1.0),
            **axes(graph, ("AxisX", "AxisY", "AxisZ"), Space.TRANSFORMSOURCE_INSTANCE),
            **texture_inputs(graph, self.textures),
        }
        if self.package.has("VAT_CARDS"):
            inputs.update(axes(graph, ("ViewRight", "ViewUp", "ViewForward"), Space.TRANSFORMSOURCE_VIEW))
        for index, (name, default) in enumerate(INSTANCE_DATA.items()):
            data = graph.node(unreal.MaterialExpressionPerInstanceCustomData, data_index=index)
            inputs[name] = graph.wire(data, {"": graph.scalar(name, default)})
        return graph.custom("VAT vertex", vertex_code(description), inputs, OUTPUTS)

    def clock_node(self, graph: Graph) -> Pin:
        """The engine's time, unless the game has a clock of its own, or a Vat Crowd component draws the material."""
        use, now, before = (
            graph.node(unreal.MaterialExpressionCollectionParameter, collection=self.clock, parameter_name=name)
            for name in ("UseClock", "Clock", "PreviousClock")
        )
        use_crowd, crowd_now = graph.scalar("UseCrowdClock", 0.0), graph.scalar("CrowdClock", 0.0)
        time = graph.node(unreal.MaterialExpressionTime)
        if self.package.has("VAT_FLUID"):
            # A corner stood on an unrelated point a frame ago, so motion vectors must see the same moment twice.
            time = graph.by_frame(time, graph.add(time, graph.node(unreal.MaterialExpressionDeltaTime)))
        else:
            now = graph.by_frame(now, before)
            crowd_now = graph.by_frame(crowd_now, graph.scalar("CrowdPreviousClock", 0.0))
        return graph.choose(graph.choose(time, now, use), crowd_now, use_crowd)
