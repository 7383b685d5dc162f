# The plan behind docs/images/scatter.png. paint_maps.py makes its maps.
area: {size: [72, 40]}
cell: 12
seed: 7
height: {map: terrain.png, range: [0, 7]}
variants:
  - package: scout.vat.json
    name: audience
    density: 1.5
    weights: stands.png
    spacing: 0.6
    face: [0, -14]
    yaw: [-15, 15]
    clips: {Wave: 3, Idle: 1}
    speed: [0.9, 1.1]
  - package: scout.vat.json
    name: walkers
    density: 0.35
    weights: grounds.png
    spacing: 0.7
    scale: [0.9, 1.1]
    align: 0.5
    clips: Walk
  - package: scout.vat.json
    name: guards
    density: 0.03
    weights: grounds.png
    spacing: 2
    jitter: 0.3
    face: [0, -14]
    clips: Idle
