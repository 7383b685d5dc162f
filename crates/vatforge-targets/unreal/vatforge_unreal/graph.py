"""A small vocabulary for building a material graph."""

from collections.abc import Mapping
from typing import NamedTuple

import unreal

from .assets import configure

Library = unreal.MaterialEditingLibrary

WIDTHS = {
    1: unreal.CustomMaterialOutputType.CMOT_FLOAT1,
    3: unreal.CustomMaterialOutputType.CMOT_FLOAT3,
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
        Library.delete_all_material_expressions(material)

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

    def to_pixels(self, source: Pin) -> Pin:
        return self.wire(self.node(unreal.MaterialExpressionVertexInterpolator), {"": source})

    def custom(self, title: str, code: str, inputs: Mapping[str, Pin], outputs: Mapping[str, int]) -> Pin:
        """A Custom node that returns a float3, with further outputs of the given widths."""
        pins = [unreal.CustomInput() for _ in inputs]
        for pin, name in zip(pins, inputs):
            pin.set_editor_property("input_name", name)
        results = [unreal.CustomOutput() for _ in outputs]
        for result, (name, width) in zip(results, outputs.items()):
            result.set_editor_properties({"output_name": name, "output_type": WIDTHS[width]})
        node = self.node(unreal.MaterialExpressionCustom, inputs=pins, additional_outputs=results)
        configure(node.node, description=title, code=code, output_type=WIDTHS[3])
        return self.wire(node, inputs)
