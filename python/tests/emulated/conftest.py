import numpy as np
import pytest

import gpucopy


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture(autouse=True)
def nothing_left_over():
    yield
    gpucopy.synchronize()
