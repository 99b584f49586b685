"""Tensors whose memory is not their values, on a stand-in for PyTorch's class."""

import sys
import types

import numpy as np
import pytest

import gpucopy
from device import Tabled, get, put


class Tensor(Tabled):
    __module__ = "torch"
    __slots__ = ("description",)  # the extension looks at a tensor's first member
    __torch_dispatch__ = None
    negated = False

    def is_conj(self):
        return False

    def is_neg(self):
        return self.negated

    def untyped_storage(self):
        return self.view


class Parameter(Tensor):
    pass


class Uninitialized(Tensor):
    def untyped_storage(self):
        raise ValueError("it awaits its first use")

    is_conj = untyped_storage


class Wrapper(Tensor):
    @classmethod
    def __torch_dispatch__(cls, *_):
        raise NotImplementedError


@pytest.fixture(autouse=True)
def torch(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", types.SimpleNamespace(Tensor=Tensor))


@pytest.mark.parametrize("strides", [(8, 8), (8, 4)])
def test_the_imaginary_part_of_a_conjugate_whatever_the_step_of_a_lone_axis(strides):
    whole, dst = put("device", np.arange(6, dtype=np.float32), Tensor), np.zeros((3, 1), np.float32)
    src = whole.viewed(lambda view: np.lib.stride_tricks.as_strided(view[1:], (3, 1), strides))
    gpucopy.copy(dst, src)
    assert dst.flatten().tolist() == [1, 3, 5]
    src.negated = True
    with pytest.raises(ValueError, match="src is a conjugate or negative view"):
        gpucopy.copy(dst, src)


@pytest.mark.parametrize("kind", [Wrapper, Uninitialized])
@pytest.mark.parametrize("dtype", [np.int32, np.float32])
def test_a_subclass_that_holds_no_values(kind, dtype):
    dst = [put("device", np.zeros(1, dtype), Parameter) for _ in range(2)]
    src = [put("device", np.ones(1, dtype), framework) for framework in (Parameter, kind)]
    with pytest.raises(TypeError, match=r"src\[1\] cannot be copied"):
        gpucopy.copy(dst, src)
    assert get(dst[0]).tolist() == [0]
