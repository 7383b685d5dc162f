"""Jumps, on a package of one point whose textures are made here from the header of vat.glsl."""

import decoders
import numpy as np
import pytest

pytestmark = pytest.mark.parametrize("language", decoders.LANGUAGES)

FIRST_FRAME, FRAMES_PER_ROW = 10, 128


def play(language: str, frames: int, jumps: list[float], times: list[float], interpolate: bool = True) -> np.ndarray:
    """The x of a point that stands at x = f on frame f, in a clip whose regular frames are a second apart."""
    head = [FIRST_FRAME, frames, frames - 1, 1 + len(jumps), 0, 0, 0, 0, 1, 1, 1, interpolate]
    row = np.array([*head, *jumps, *[0] * (-len(jumps) % 4)], "f4").reshape(1, -1, 4)
    positions = np.zeros((FRAMES_PER_ROW, FRAMES_PER_ROW, 4), "f4")
    positions[..., 0] = np.arange(FRAMES_PER_ROW**2).reshape(FRAMES_PER_ROW, -1)
    probe = {"state": [(0, time, 0) for time in times], "normal": (0, 0, 1), "moment": (0, 0, 0, -1)}
    textures = {"vatClips": row, "vatPositions": positions}
    return decoders.run(language, "play", probe, [], textures, {"vatLayout": (1, 1, FRAMES_PER_ROW, 0)})["position"][
        :, 0
    ]


def test_no_blend_crosses_a_jump(language: str) -> None:
    # The regular frames are 10 to 14. The first jump has 15 and 16, and the second 17 and 18.
    times = [0.5, 1.125, 1.2495, 1.375, 1.9375, 2.5]
    assert play(language, 5, [1.25, 1.75], times) == pytest.approx([10.5, 13, 16, 16.25, 13.5, 12.5], abs=1e-4)
    assert play(language, 5, [1.25, 1.75], times, interpolate=False) == pytest.approx([10, 11, 16, 16, 18, 12])


@pytest.mark.parametrize("jump", [2 - 1e-6, 2, 2 + 1e-6])
def test_a_jump_on_a_frame_or_a_rounding_error_from_it_takes_its_place(language: str, jump: float) -> None:
    assert play(language, 5, [jump, 4], [1.75, 2, 2.25, 3.5, 4]) == pytest.approx([14, 16, 15.25, 15, 18], abs=1e-4)


def test_each_of_4096_jumps_is_found(language: str) -> None:
    # Four jumps fall in each gap between frames. An eighth of a frame after one, the next is halfway reached.
    jumps = 0.125 + np.arange(4096) / 4
    after_frames = FIRST_FRAME + 1025 + 2 * np.arange(4096) + 1
    assert play(language, 1025, list(jumps), list(jumps)) == pytest.approx(after_frames, abs=0.01)
    same_gap = np.arange(4096) % 4 < 3
    halfway = play(language, 1025, list(jumps), list(jumps[same_gap] + 0.125))
    assert halfway == pytest.approx(after_frames[same_gap] + 0.5, abs=0.01)
