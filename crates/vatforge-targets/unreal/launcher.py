"""Run this in the Unreal editor (Tools > Execute Python Script) to import the package beside it.

An optional argument names the content folder: py "Fox-unreal.py" /Game/Crowds
"""

import sys
from pathlib import Path

SCRIPT = Path(__file__).resolve()
sys.path.insert(0, str(SCRIPT.parent))

from vatforge_unreal import import_package

import_package(SCRIPT.with_name(SCRIPT.stem.removesuffix("-unreal") + ".vatplay"), *sys.argv[1:2])
