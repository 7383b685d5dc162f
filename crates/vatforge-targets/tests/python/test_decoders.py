"""GLSL, HLSL and WGSL against the reference decoder, and their lighting functions against sums done by hand."""

import decoders
import numpy as np
import pytest
from cases import CASES
from moments import all_moments, assert_matches, inputs

pytestmark = pytest.mark.parametrize("language", decoders.LANGUAGES)


@pytest.mark.parametrize("case", CASES)
def test_playback_matches_the_reference_decoder(baked, case, language):
    package = baked(case)
    probe, expected = all_moments(package)
    found = decoders.run(language, "play", probe, package.defines, package.textures, package.vectors)
    assert_matches(package, found, expected)


def test_images_may_be_stored_bottom_row_first(baked, language):
    package = baked("engines-png8x2-wrapped")
    assert package.manifest["layout"]["framesPerRow"] > 1
    probe, expected = all_moments(package)
    flipped = {name: texels[::-1] for name, texels in package.textures.items()}
    found = decoders.run(language, "play", probe, [*package.defines, "VAT_FLIP_ROWS"], flipped, package.vectors)
    assert_matches(package, found, expected)


def after_moving_the_epoch(state, seconds, duration):
    """What a host holds in float32 when it has moved its epoch every 256 s, as docs/shaders.md says to."""
    clip, position, speed = state
    for _ in range(int(seconds // 256)):
        position = float(np.float32((position + speed * 256) % duration))
    return (clip, position, speed), seconds % 256


@pytest.mark.parametrize(("hours", "moves_epoch", "slack"), [(1, False, 1e-3), (48, True, 1e-4)])
def test_time_stays_accurate_for_hours(baked, language, hours, moves_epoch, slack):
    """No vertex may be further off than the fastest one travels in `slack` seconds."""
    package = baked("exr32")
    index, clip = next((index, clip) for index, clip in enumerate(package.manifest["clips"]) if clip["loop"])
    state, clock = (index, 0.25, 1.375), hours * 3600 + 203.317
    time = (state[1] + state[2] * clock) % clip["duration"]
    if moves_epoch:
        state, clock = after_moving_the_epoch(state, clock, clip["duration"])
    probe = inputs(package, state, clock)
    found = decoders.run(language, "play", probe, package.defines, package.textures, package.vectors)
    now, later = (package.sample(index, each)["POSITION"] for each in (time, time + slack))
    assert np.abs(found["position"] - now).max() < np.abs(later - now).max()


def light(language, **probe):
    return decoders.run(language, "light", {"normal": (0, 0, 1)} | probe, [], {}, {})


def test_a_normal_stays_upright_on_a_stretched_turned_or_mirrored_instance(language):
    found = light(
        language,
        normal=(1, 1, 0),
        axisX=[(4, 0, 0), (0, 0, -4), (-4, 0, 0)],
        axisY=(0, 3, 0),
        axisZ=[(0, 0, 1), (1, 0, 0), (0, 0, 1)],
    )
    assert found["position"] == pytest.approx(np.array([(0.6, 0.8, 0), (0, 0.8, -0.6), (-0.6, 0.8, 0)]), abs=1e-5)


def test_baked_tangents_are_straightened_and_keep_their_handedness(language):
    found = light(language, position=(1, 2, 3), tangent=[(1, 0, 0.5, 1), (-1, 0, 0, -1)])
    assert found["normal"] == pytest.approx(np.array([(1, 2, 3), (-1, 2, 3)]), abs=1e-5)


def test_derivatives_give_gltfs_frame_for_mirrored_uvs_and_either_screen(language):
    # A wall that faces +Z, with V growing downwards: plain, with U mirrored, and on a screen whose Y points down.
    found = light(
        language,
        position=(1, 2, 3),
        axisX=(0.01, 0, 0),
        axisY=[(0, 0.02, 0), (0, 0.02, 0), (0, -0.02, 0)],
        uv=[(0.1, 0, 0, -0.1), (-0.1, 0, 0, -0.1), (0.1, 0, 0, 0.1)],
    )
    assert found["tangent"] == pytest.approx(np.array([(1, 2, 3), (-1, 2, 3), (1, 2, 3)]), abs=1e-5)
