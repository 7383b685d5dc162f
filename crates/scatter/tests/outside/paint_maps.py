"""Paints the maps of showground.yaml into a folder, in three of the forms that a PNG takes."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

folder = Path(sys.argv[1])
z, x = np.mgrid[-20:20:401j, -36:36:721j]
distance = np.hypot(x, z + 14)
bearing = np.degrees(np.arctan2(x, z + 14))

bowl = np.clip((distance - 6) / 20, 0, 1)
hills = np.sin(x / 4.1) * np.cos(z / 3.3) * np.clip((distance - 25) / 6, 0, 1)
height = 0.8 * bowl * bowl * (3 - 2 * bowl) + 0.18 * hills
Image.fromarray((height * 65535).astype(np.uint16)).save(folder / "terrain.png")

in_rows = (distance > 6) & (distance < 25) & ((distance - 6) % 5 < 4)
between_aisles = np.abs(np.radians(np.abs(bearing) - 26)) * distance > 0.8
Image.fromarray(in_rows & between_aisles & (np.abs(bearing) < 78)).save(folder / "stands.png")

grounds = np.clip((distance - 26) / 8, 0, 1)[::4, ::4]
Image.fromarray((grounds * 255).astype(np.uint8)).convert("RGBA").save(folder / "grounds.png")
