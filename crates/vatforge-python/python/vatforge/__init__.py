"""Bakes animated models into vertex animation textures, and proves them against their source.

Options are the command line's flags, with underscores: ``bake("a.glb", "out", fps=24, max_error="1mm")``.
"""

from ._decoder import Decoder, Pose
from ._errors import InputError, OptionsError, VatforgeError, WriteError
from ._jobs import bake, bake_to_memory, check, inspect
from ._mesh import Mesh
from ._native import VERSION
from ._report import Asset, ClipInfo, Finding
from ._simulation import Simulation

__version__: str = VERSION

__all__ = [
    "Asset",
    "ClipInfo",
    "Decoder",
    "Finding",
    "InputError",
    "Mesh",
    "OptionsError",
    "Pose",
    "Simulation",
    "VatforgeError",
    "WriteError",
    "bake",
    "bake_to_memory",
    "check",
    "inspect",
]
