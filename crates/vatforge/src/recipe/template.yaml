# A vatforge recipe. `vatforge build` bakes and checks what it lists, and skips what has not changed.
# Paths start from this file's folder. Every flag of `vatforge bake` is a key with the same name.

output: baked

# For every asset that does not say otherwise.
defaults:
  # max-error: 1mm       # How far a baked vertex may be from the source. By default, 0.05% of the model's size.
  # target: unity        # Also write this engine's shaders and import scripts.
  # limits: {between-frames: 2%}

assets:
SOURCES
  # A second, cheaper package from one model:
  # - source: characters/hero.glb
  #   name: hero_far
  #   max-error: 2cm
  #   clips:
  #     - Idle
  #     - {name: Walk, loop: true}
  #     - {name: Take 001, as: Wave, start: 1.0, end: 2.5}
  #   waivers:
  #     - {rule: loop-seam, reason: seen only from far away}
