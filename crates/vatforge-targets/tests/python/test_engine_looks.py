"""Parts and tints in Unity's and Unreal's own vertex code."""

import numpy as np
import pytest
from engine_shaders import run_vertices
from moments import inputs


@pytest.mark.parametrize("engine", ["unreal", "unity", "unity-crowd"])
def test_hidden_parts_collapse_and_a_tint_spares_what_is_untinted(baked, engine):
    package = baked("ranger", engine.partition("-")[0])
    layout, sections = package.manifest["layout"], package.manifest["sections"]
    cells = np.floor(package.mesh["TEXCOORD_1"] * (layout["columns"], layout["rowsPerFrame"]))
    starts = [each["firstPoint"] for each in sections]
    own = [sections[index - 1] for index in np.searchsorted(starts, cells @ (1, layout["columns"]), side="right")]
    shown = np.array([each["part"] in (None, 1, 3) for each in own])
    tinted = np.array([each["tint"] for each in own])[shown]
    assert 0 < shown.mean() < 1 and 0 < tinted.mean() < 1

    probe = inputs(package, (0, 0, 0))
    found = run_vertices(engine, package, probe, np.eye(3), tint=(0.5, 0.25, 1), parts=(0b1010, 0, 0, 0))
    assert found["position"] == pytest.approx(package.mesh["POSITION"] * shown[:, None], abs=1e-5)
    assert found["color"][shown] == pytest.approx(np.where(tinted[:, None], (0.5, 0.25, 1, 1), 1))
