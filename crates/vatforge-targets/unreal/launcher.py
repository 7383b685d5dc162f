"""Run this in the Unreal editor (Tools > Execute Python Script) to import the package beside it.

In the console it also takes arguments: py "Fox-unreal.py" [/Game/Crowds] [--self-test] [--field field.glb]
"""

import importlib
import sys
from pathlib import Path

SCRIPT = Path(__file__).resolve()
PACKAGE = "vatforge_unreal"

# The editor has one interpreter for its whole session, which would keep running the first bake's scripts.
for module in [name for name in sys.modules if name.partition(".")[0] == PACKAGE]:
    del sys.modules[module]
importlib.invalidate_caches()
sys.path.insert(0, str(SCRIPT.parent))
try:
    scripts = importlib.import_module(PACKAGE)
finally:
    sys.path.remove(str(SCRIPT.parent))

scripts.main(SCRIPT.with_name(SCRIPT.stem.removesuffix("-unreal") + ".vatplay"), sys.argv[1:])
