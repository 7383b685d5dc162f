"""An `unreal` module that knows only the classes, methods and editor properties in Unreal's own Python stub.

It records what a script asks for. Whether the real editor then does that is beyond it.
"""

import functools
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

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
        self.objects, self.calls = [], []

    def made(self, kind):
        return [each for each in self.objects if type(each).__name__ == kind]

    def called(self, method):
        return [arguments for name, arguments in self.calls if name == method]

    def __getattr__(self, name):
        if name not in sections()[1]:
            raise AttributeError(name)
        if sections()[1][name].startswith("def "):
            return lambda argument: (
                argument() if name == "get_editor_subsystem" else self.calls.append((name, argument))
            )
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
            case "create_asset" | "create_material_expression":
                return next(argument for argument in arguments if isinstance(argument, FakeClass))()
            case "get_objects":
                assert Path(target.filename).is_file()
                return [self.StaticMesh() if target.filename.endswith(".glb") else self.Texture2D(target.filename)]
            case "does_asset_exist":
                return False
            case "set_lod_from_static_mesh":
                return arguments[1]
            case "get_bounding_box":
                origin = SimpleNamespace(x=0, y=0, z=0)
                return SimpleNamespace(min=origin, max=origin)
        return getattr(self, declared)() if declared in sections()[1] else True


@functools.cache
def import_in_fake_editor(package):
    editor = Editor()
    sections()
    script = str(package.folder / "case-unreal.py")
    with mock.patch.dict(sys.modules, unreal=editor), mock.patch.multiple(sys, argv=[script], path=[*sys.path]):
        runpy.run_path(script)
    return editor
