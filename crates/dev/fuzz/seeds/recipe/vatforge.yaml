output: baked
x-far: &far {fps: "15", position-format: png8x2, max-error: 0.5%, power-of-two: yes}
defaults:
  max-error: 1mm # A comment.
  target: unity
  limits: {between-frames: 2%, budget: 8MiB, baseline: 5%}
  severities: {weights: note}
assets:
  - a.glb
  - source: 'characters\*.glb'
    except: [old_*, "wip/**"]
    fps:
  - <<: *far
    source: héros.glb
    name: 007
    columns: 64
    clips: [Idle, 0, {name: Take 001, as: Wave, start: 1.0, end: 2.5, loop: true}]
    waivers:
      - rule: loop-seam
        reason: >
          hidden by a fade
