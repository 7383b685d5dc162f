"""An `unreal` module that knows only the classes, methods and editor properties in Unreal's own Python stub.

It records what a script asks for. Whether the real editor then does that is beyond it.
"""

import functools
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from baked import read_mesh
from unreal_stub import lineage, search, sections


class FakeClass(type):
    def __getattr__(cls, name):
        if name.isupper() or name.split("_")[0].isupper():
            assert search(cls.__name__, rf"^    {name}: "), f"{cls.__name__} has no {name}"
            return name
        return cls.editor.method(cls, name)


class FakeObject(metaclass=FakeClass):
    def __init__(self, *values):
        vars(self)["values"] = values
        self.editor.objects.append(self)

    def __getattr__(self, name):
        nested = search(type(self).__name__, rf"@property\n    def {name}\(self\) -> (\w+)")
        if nested:
            return vars(self).setdefault(name, getattr(self.editor, nested[1])())
        return self.editor.method(type(self), name, self)

    def set_editor_property(self, name, value):
        kind = type(self).__name__
        assert search(kind, rf"- ``{name}`` \(.*\[Read-Write\]"), f"{kind} has no writable {name}"
        vars(self)[name] = value

    __setattr__ = set_editor_property

    def set_editor_properties(self, values):
        for name, value in values.items():
            self.set_editor_property(name, value)

    def get_editor_property(self, name):
        assert search(type(self).__name__, rf"- ``{name}`` "), name
        return vars(self).get(name)


class Editor:
    """Stands in for the module."""

    def __init__(self):
        self.objects, self.calls, self.assets = [], [], {}
        # What a draw to a render target gives, from the material that was drawn.
        self.shade = None

    def run(self, script, *arguments):
        """Modules that a script imports stay loaded for the next one, as in the real editor."""
        sections()
        modules = vars(self).setdefault("modules", {"unreal": self})
        with mock.patch.dict(sys.modules, modules), mock.patch.multiple(sys, argv=[*map(str, (script, *arguments))]):
            runpy.run_path(str(script))
            modules |= {name: module for name, module in sys.modules.items() if name.startswith("vatforge_unreal")}
        return self

    def made(self, kind):
        return [each for each in self.objects if type(each).__name__ == kind]

    def called(self, method):
        return [arguments for name, arguments in self.calls if name == method]

    def __getattr__(self, name):
        if name not in sections()[1]:
            raise AttributeError(name)
        if sections()[1][name].startswith("def "):
            return lambda argument: argument() if name.endswith("_subsystem") else self.calls.append((name, argument))
        parents = [getattr(self, parent) for parent in list(lineage(name))[1:2]]
        return vars(self).setdefault(name, FakeClass(name, (*parents, FakeObject), {"editor": self}))

    def method(self, kind, name, target=None):
        declared = search(kind.__name__, rf"def {name}\(.*-> (\w+)")
        if not declared:
            raise AttributeError(f"{kind.__name__} has no {name}")

        def call(*arguments):
            self.calls.append((name, arguments))
            return self.result(kind, name, target, arguments, declared[1])

        return call

    def result(self, kind, name, target, arguments, declared):
        match name:
            case "static_class":
                return kind
            case "create_asset":
                return self.assets.setdefault(f"{arguments[1]}/{arguments[0]}", arguments[2]())
            case "create_material_expression":
                self.expressions(arguments[0]).append(arguments[1]())
                return self.expressions(arguments[0])[-1]
            case "get_num_material_expressions":
                return len(self.expressions(arguments[0]))
            case "delete_all_material_expressions":
                # The real one skips every other.
                del self.expressions(arguments[0])[::2]
            case "get_objects":
                return [self.imported(target)]
            case "does_asset_exist":
                return arguments[0] in self.assets
            case "load_asset":
                return self.assets[arguments[0]]
            case "get_lod_build_settings":
                return vars(arguments[0]).setdefault(f"build{arguments[1]}", self.MeshBuildSettings())
            case "get_lod_count":
                return sum(key.startswith("build") for key in vars(arguments[0]))
            case "get_nanite_settings" | "get_lod_reduction_settings":
                return SimpleNamespace(enabled=False, percent_triangles=1.0)
            case "get_static_mesh_description":
                return MeshDescription(target.values[0])
            case "read_render_target_raw_pixel":
                return SimpleNamespace(
                    **dict(zip("rgb", self.shade(self.called("draw_material_to_render_target")[-1][2])))
                )
            case "k2_gather_subobject_data_for_instance":
                return [self.SubobjectDataHandle()]
            case "get_component_by_class":
                return self.called("add_new_subobject")[-1][0].values[1]()
            case "set_lod_from_static_mesh":
                return arguments[1]
            case "get_bounding_box":
                origin = SimpleNamespace(x=0, y=0, z=0)
                return SimpleNamespace(min=origin, max=origin)
        return getattr(self, declared)() if declared in sections()[1] else True

    def expressions(self, material):
        return vars(material).setdefault("nodes", [])

    def imported(self, task):
        """A mesh keeps its file's bytes, and a texture its file's path."""
        file = Path(task.filename)
        kind, value = (self.StaticMesh, file.read_bytes()) if file.suffix == ".glb" else (self.Texture2D, task.filename)
        assert file.is_file()
        path = f"{task.destination_path}/{task.destination_name}"
        return self.assets[path] if path in self.assets else self.assets.setdefault(path, kind(value))


class MeshDescription:
    """A GLB's vertices in Unreal's axes and centimetres."""

    def __init__(self, data):
        self.mesh = read_mesh(SimpleNamespace(read_bytes=lambda: data))

    def get_vertex_instance_count(self):
        return len(self.mesh["POSITION"])

    def get_vertex_instance_vertex(self, corner):
        return corner.values[0]

    def get_vertex_instance_uv(self, corner, index):
        return SimpleNamespace(**dict(zip("xy", self.mesh[f"TEXCOORD_{index}"][corner.values[0]])))

    def get_vertex_position(self, vertex):
        return SimpleNamespace(**dict(zip("xzy", self.mesh["POSITION"][vertex] * 100)))


@functools.cache
def import_in_fake_editor(package):
    return Editor().run(package.folder / "case-unreal.py")
