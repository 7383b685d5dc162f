"""The middle of cross-fades in bone mode: the body stays whole, and a prop stays in the hand."""

from os import environ
from pathlib import Path
from typing import NamedTuple

import decoders
import numpy as np
import pytest
from baked import Baked, read_edges
from moments import assert_matches, cross_fade, fading, joined, size_of

pytestmark = pytest.mark.parametrize("language", decoders.LANGUAGES)

LIBRARY = "characters/quaternius_library/AnimationLibrary_Godot_Standard.gltf"


class Moment(NamedTuple):
    clip: int
    time: float


class Fade(NamedTuple):
    before: Moment
    after: Moment
    weight: float


def random_fades(package: Baked, count: int) -> list[Fade]:
    random, clips = np.random.default_rng(7), package.manifest["clips"]

    def moment() -> Moment:
        clip = int(random.integers(len(clips)))
        return Moment(clip, random.uniform(0, clips[clip]["duration"]))

    return [Fade(moment(), moment(), random.uniform(0.3, 0.7)) for _ in range(count)]


def play(language: str, package: Baked, probe: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return decoders.run(language, "play", probe, package.defines, package.textures, package.vectors)


def assert_whole(language: str, package: Baked, fades: list[Fade]) -> None:
    probe, expected = joined(cross_fade(package, *fade) for fade in fades)
    found = play(language, package, probe)
    edges = read_edges(package.folder / package.manifest["mesh"]["file"])

    def lengths(positions: np.ndarray) -> np.ndarray:
        return np.linalg.norm(positions[edges[:, 0]] - positions[edges[:, 1]], axis=1)

    for fade, positions in zip(fades, np.split(found["position"], len(fades)), strict=True):
        at_ends = np.maximum(*(lengths(package.sample(*end)["POSITION"]) for end in (fade.before, fade.after)))
        assert np.max(lengths(positions) - 1.5 * at_ends) <= 0.005 * size_of(package), fade
    assert_matches(package, found, expected)


def test_the_scout_stays_whole(baked, language: str) -> None:
    package = baked("engines-bone-sockets")
    assert_whole(language, package, random_fades(package, 24))


@pytest.fixture(scope="module")
def library(tmp_path_factory: pytest.TempPathFactory) -> Baked:
    if "CORPUS" not in environ:
        pytest.skip("this needs the corpus")
    return Baked(Path(environ["CORPUS"], LIBRARY), "--mode bone", "unreal", tmp_path_factory.mktemp("library"))


def test_fingers_do_not_become_spikes(library: Baked, language: str) -> None:
    names = [clip["name"] for clip in library.manifest["clips"]]
    walk, attack = Moment(names.index("Walk_Loop"), 0.495), Moment(names.index("Sword_Attack"), 0.425)
    assert_whole(language, library, [Fade(walk, attack, 0.5), *random_fades(library, 12)])


@pytest.mark.parametrize("case", ["engines-bone-sockets", "engines-sockets"])
def test_a_prop_moves_with_the_mixed_vertices_and_keeps_its_size(baked, language: str, case: str) -> None:
    """The prop is its socket's origin and the tips of its three axes."""
    package = baked(case)
    corners = np.vstack([np.zeros(3), np.eye(3)])
    prop = {name: values[:4] for name, values in package.mesh.items()} | {"POSITION": corners}
    fades = random_fades(package, 24)

    def placed(weights: list[float]) -> np.ndarray:
        probes = [fading(package, *fade[:2], weight, socket=0, mesh=prop) for fade, weight in zip(fades, weights)]
        (probe,) = joined([each] for each in probes)
        return play(language, package, probe)["position"].reshape(-1, 4, 3)

    weights = [fade.weight for fade in fades]
    start, middle, end = placed([0] * len(fades)), placed(weights), placed([1] * len(fades))
    assert middle[:, 0] == pytest.approx(start[:, 0] + np.c_[weights] * (end[:, 0] - start[:, 0]), abs=1e-5)
    axes = middle[:, 1:] - middle[:, :1]
    assert axes @ axes.transpose(0, 2, 1) == pytest.approx(np.tile(np.eye(3), (len(fades), 1, 1)), abs=1e-4)
