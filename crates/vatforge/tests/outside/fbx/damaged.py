"""Cuts and corrupts real FBX files. Each must bake or be refused with a message, and promptly."""

import os
import random
import shutil
import subprocess
from collections import Counter
from pathlib import Path

from baked import CORPUS

TRIES = 30
scratch, chance, outcomes = Path(os.environ["SCRATCH"], "damaged"), random.Random(1), Counter()
for cache in CORPUS.glob("caches/*/*_fpc"):
    shutil.copytree(cache, scratch / cache.name, dirs_exist_ok=True, copy_function=shutil.copyfile)
for source in sorted(CORPUS.rglob("*.fbx")):
    for attempt in range(TRIES):
        data = bytearray(source.read_bytes())
        if attempt % 5 == 0:
            del data[chance.randrange(len(data)) :]
        else:
            for _ in range(chance.randint(1, 6)):
                data[chance.randrange(len(data))] = chance.choice([0, 0x7F, 0xFF, chance.randrange(256)])
        (scratch / source.name).write_bytes(data)
        command = [os.environ["VATFORGE"], "bake", scratch / source.name, "-o", scratch / "out"]
        done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)
        is_explained = done.returncode == 2 and source.name in done.stderr
        assert done.returncode in (0, 1) or is_explained, (source.name, attempt, done.returncode, done.stderr)
        outcomes["refused" if is_explained else "baked"] += 1
print(dict(outcomes))
assert len(outcomes) == 2
