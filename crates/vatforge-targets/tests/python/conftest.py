import functools

import pytest
from baked import Baked
from cases import CASES
from looks import LOOK_CASES


@pytest.fixture(scope="session")
def baked(tmp_path_factory):
    """Bakes a case, once for each target. Unreal takes every format, so it is the default."""

    @functools.cache
    def bake(case, target="unreal"):
        return Baked(*(CASES | LOOK_CASES)[case], target, tmp_path_factory.mktemp(case))

    return bake
