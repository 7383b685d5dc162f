"""A small vocabulary for building a material graph."""

from collections.abc import Mapping
from typing import NamedTuple

import unreal

from .assets import configure

Library = unreal.MaterialEditingLibrary

WIDTHS = {
    1: unreal.CustomMaterialOutputType.CMOT_FLOAT1,
    2: unreal.CustomMaterialOutputType.CMOT_FLOAT2,
    3: unreal.CustomMaterialOutputType.CMOT_FLOAT3,
    4: unreal.CustomMaterialOutputType.CMOT_FLOAT4,
}


class Pin(NamedTuple):
    """An output of a node. The empty name is its first."""

    node: unreal.MaterialExpression
    name: str = ""

    def output(self, name: str) -> "Pin":
        return Pin(self.node, name)


class Graph:
    def __init__(self, material: unreal.Material) -> None:
        self.material = material
        # Unreal deletes from the list that it is going through, and so each call removes only about half.
        while left := Library.get_num_material_expressions(material):
            Library.delete_all_material_expressions(material)
            if Library.get_num_material_expressions(material) >= left:
                raise RuntimeError(f"Could not clear {material.get_name()}: close its editor, or delete it")

    def node(self, kind: type[unreal.MaterialExpression], **properties: object) -> Pin:
        node = Library.create_material_expression(self.material, kind.static_class())
        # One at a time: a collection parameter finds its name only once its collection is set.
        for name, value in properties.items():
            node.set_editor_property(name, value)
        return Pin(node)

    def wire(self, target: Pin, inputs: Mapping[str, Pin]) -> Pin:
        for name, source in inputs.items():
            if not Library.connect_material_expressions(source.node, source.name, target.node, name):
                raise RuntimeError(f"Could not connect input '{name}' of {target.node.get_name()}")
        return target

    def finish(self, source: Pin, output: unreal.MaterialProperty) -> None:
        if not Library.connect_material_property(source.node, source.name, output):
            raise RuntimeError(f"Could not connect the material's {output}")

    def scalar(self, name: str, value: float) -> Pin:
        return self.node(unreal.MaterialExpressionScalarParameter, parameter_name=name, default_value=value)

    def color(self, name: str, value: list[float]) -> Pin:
        color = unreal.LinearColor(*value)
        return self.node(unreal.MaterialExpressionVectorParameter, parameter_name=name, default_value=color)

    def multiply(self, a: Pin, b: Pin) -> Pin:
        return self.wire(self.node(unreal.MaterialExpressionMultiply), {"A": a, "B": b})

    def add(self, a: Pin, b: Pin) -> Pin:
        return self.wire(self.node(unreal.MaterialExpressionAdd), {"A": a, "B": b})

    def choose(self, a: Pin, b: Pin, share: Pin) -> Pin:
        return self.wire(self.node(unreal.MaterialExpressionLinearInterpolate), {"A": a, "B": b, "Alpha": share})

    def by_frame(self, now: Pin, before: Pin) -> Pin:
        """`before` is used when Unreal evaluates the last frame again, for motion vectors."""
        switch = self.node(unreal.MaterialExpressionPreviousFrameSwitch)
        return self.wire(switch, {"Current Frame": now, "Previous Frame": before})

    def to_pixels(self, source: Pin) -> Pin:
        return self.wire(self.node(unreal.MaterialExpressionVertexInterpolator), {"": source})

    def custom(
        self, title: str, code: str, inputs: Mapping[str, Pin], outputs: Mapping[str, int], width: int = 3
    ) -> Pin:
        """A Custom node that returns `width` floats, with further outputs of the given widths."""
        pins = [unreal.CustomInput() for _ in inputs]
        for pin, name in zip(pins, inputs):
            pin.set_editor_property("input_name", name)
        results = [unreal.CustomOutput() for _ in outputs]
        for result, (name, floats) in zip(results, outputs.items()):
            result.set_editor_properties({"output_name": name, "output_type": WIDTHS[floats]})
        node = self.node(unreal.MaterialExpressionCustom, inputs=pins, additional_outputs=results)
        configure(node.node, description=title, code=code, output_type=WIDTHS[width])
        return self.wire(node, inputs)
