"""Compares what an engine drew of a bake with what it drew of the reference."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

# Of 255, in the channel that differs most.
NOTICEABLE = 24


@dataclass
class Difference:
    """Over the pixels that the model or its shadow covers in either picture."""

    pixels: int
    mean: float
    noticeable: float

    def is_small(self, mean=1.0, noticeable=0.01):
        return self.pixels > 300 and self.mean < mean and self.noticeable < noticeable


def compare(folder: Path, name, reference):
    # A case with other light has its own picture of the empty stage.
    files = (name, f"{reference}_reference", f"{name}_empty" if (folder / f"{name}_empty.png").exists() else "empty")
    found, wanted, empty = (cv2.imread(str(folder / f"{file}.png")).astype(int) for file in files)
    covered = np.maximum(abs(found - empty), abs(wanted - empty)).max(2) > 2
    gaps = abs(found - wanted)[covered]
    difference = Difference(int(covered.sum()), float(gaps.mean()), float((gaps.max(1) > NOTICEABLE).mean()))
    print(f"{folder.name} {name}: {difference.mean:.2f} of 255, {difference.noticeable:.1%} of {difference.pixels}")
    return difference
