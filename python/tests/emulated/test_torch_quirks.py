"""What a tensor has beyond its bytes, on a stand-in for PyTorch."""

import operator
import os
import sys
import weakref
from collections import OrderedDict, UserDict, defaultdict, namedtuple
from collections.abc import Mapping
from types import MappingProxyType, SimpleNamespace

import numpy as np
import pytest

import gpucopy
from device import CUDA, Stream, Tabled, get, put, soon, stalled

HOST = 1  # as DLPack numbers devices
FORWARD_AD = SimpleNamespace(_current_level=-1, unpack_dual=lambda tensor: tensor)


class Storage:
    def resize_(self, size):
        self.size = size


class Tensor(Tabled):
    __module__ = "torch"
    __torch_dispatch__ = _base = tangent = None
    negated = requires_grad = False
    is_leaf, version, offset = True, 0, 0

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.storage, self.streams = Storage(), []
        self.is_cuda = self.device_type == CUDA
        self.is_cpu = not self.is_cuda

    def is_conj(self):
        return False

    def is_neg(self):
        return self.negated

    def untyped_storage(self):
        return self.storage

    def storage_offset(self):
        return self.offset

    def record_stream(self, stream):
        self.streams.append(stream.cuda_stream)

    def get_device(self):
        return self.device

    def to(self, device, non_blocking):
        return "moved by PyTorch"


class Parameter(Tensor):
    pass


class PackedSequence(tuple):
    to = Tensor.to


class Wrapper(Tensor):
    @classmethod
    def __torch_dispatch__(cls, *_):
        raise NotImplementedError


def tensor(kind, values, **members):
    made = put(kind, np.array(values, np.float32), Tensor)
    made = made if kind == "device" else Tensor(made, 0, HOST)
    vars(made).update(members)
    return made


def increment_version(tensors):
    for each in tensors:
        each.version += 1


def empty_like(other, device, pin_memory):
    kind = "device" if device.type == "cuda" else "pinned" if pin_memory else "pageable"
    return tensor(kind, np.zeros_like(other.view))


@pytest.fixture(autouse=True)
def torch(monkeypatch):
    graph = SimpleNamespace(increment_version=increment_version)
    rnn = SimpleNamespace(PackedSequence=PackedSequence)
    module = SimpleNamespace(
        Tensor=Tensor,
        nn=SimpleNamespace(Parameter=Parameter, utils=SimpleNamespace(rnn=rnn)),
        autograd=SimpleNamespace(forward_ad=FORWARD_AD, graph=graph),
        cuda=SimpleNamespace(is_initialized=lambda: False),
        is_grad_enabled=lambda: True,
        device=lambda name: SimpleNamespace(type=name),
        empty_like=empty_like,
    )
    monkeypatch.setitem(sys.modules, "torch", module)
    return module


@pytest.mark.parametrize("strides", [(8, 8), (8, 4)])
def test_the_imaginary_part_of_a_conjugate_whatever_the_step_of_a_lone_axis(strides):
    whole, dst = put("device", np.arange(6, dtype=np.float32), Tensor), np.zeros((3, 1), np.float32)
    src = whole.viewed(lambda view: np.lib.stride_tricks.as_strided(view[1:], (3, 1), strides))
    gpucopy.copy(dst, src)
    assert dst.flatten().tolist() == [1, 3, 5]
    src.negated = True
    with pytest.raises(ValueError, match="src is a conjugate or negative view"):
        gpucopy.copy(dst, src)


def test_a_subclass_that_holds_no_values():
    dst = [put("device", np.zeros(1), Parameter) for _ in range(2)]
    src = [put("device", np.ones(1), framework) for framework in (Parameter, Wrapper)]
    with pytest.raises(TypeError, match=r"src\[1\] cannot be copied"):
        gpucopy.copy(dst, src)
    assert get(dst[0]).tolist() == [0]


def test_a_view_of_a_freed_storage():
    interface = {"data": (40, False), "shape": (2,), "typestr": "<f4", "version": 3}
    freed = Tensor(np.asarray(SimpleNamespace(__array_interface__=interface)), 0, HOST)
    freed.offset = 10
    with pytest.raises(TypeError, match="src is a view of a storage that has been freed"):
        gpucopy.copy(tensor("device", [0, 0]), freed)


def test_a_write_raises_the_version_of_each_tensor_that_it_changes():
    dst, src = tensor("device", [0]), tensor("pinned", [1])
    gpucopy.copy([dst, np.zeros(1, np.float32)], [src, src])
    gpucopy.copy_rows(dst, None, src, None)
    with pytest.raises(ValueError, match="shape"):
        gpucopy.copy([dst, np.zeros(2, np.float32)], [src, src])
    assert (dst.version, src.version) == (2, 0)


@pytest.mark.parametrize(
    ("message", "to", "source"),
    [
        ("src requires grad", {}, {"requires_grad": True}),
        ("dst was computed with autograd", {"requires_grad": True, "is_leaf": False}, {}),
    ],
)
def test_no_gradient_is_lost(torch, message, to, source):
    dst, src = tensor("device", [0], **to), tensor("pageable", [1], **source)
    with pytest.raises(ValueError, match=message):
        gpucopy.copy(dst, src)
    with pytest.raises(ValueError, match=message):
        gpucopy.copy_rows(dst, None, src, None)
    assert get(dst).tolist() == [0]
    torch.is_grad_enabled = lambda: False
    gpucopy.copy(dst, src)
    assert get(dst).tolist() == [1]


def test_no_tangent_is_lost(monkeypatch):
    monkeypatch.setattr(FORWARD_AD, "_current_level", 0)
    with pytest.raises(ValueError, match="src has a tangent"):
        gpucopy.copy(tensor("device", [0]), tensor("device", [1], tangent=1))


def test_a_parameter_and_its_views_may_be_written():
    leaf = tensor("device", [0], requires_grad=True)
    view = tensor("device", [0], requires_grad=True, is_leaf=False, _base=leaf)
    gpucopy.copy([leaf, view], [tensor("pinned", [1])] * 2)
    assert get(leaf).tolist() == get(view).tolist() == [1]


def test_a_pinned_tensors_storage_is_kept_and_a_side_stream_is_recorded(torch):
    dst, src, side = tensor("device", [0]), tensor("pinned", [1]), Stream()
    current = SimpleNamespace(stream_id=3, cuda_stream=side.handle.value)
    torch.cuda.current_stream = lambda device: current
    storage = weakref.ref(src.storage)
    with side, stalled(side):
        gpucopy.copy(dst, src, non_blocking=True)
        src.storage = Storage()
        assert storage() is not None
    assert dst.streams == [side.handle.value]


def test_resizing_a_pinned_storage_waits_for_its_copies():
    first, second, src = tensor("device", [0]), tensor("device", [0]), tensor("pinned", [1])
    with stalled():
        gpucopy.copy(first, src, non_blocking=True)
        gpucopy.copy(second, src, non_blocking=True)
        resize = src.storage.resize_
    resize(0)
    src.view[0] = 2  # as the memory's next owner would
    assert (get(first), get(second), vars(src.storage)) == ([1], [1], {"size": 0})


def test_resizing_waits_for_a_copy_that_a_later_one_has_overtaken():
    first, second, src = tensor("device", [0]), tensor("device", [0]), tensor("pinned", [1])
    slow, quick, token = Stream(), Stream(), tensor("pinned", [0])
    released = weakref.ref(token.storage)
    with stalled(slow):
        gpucopy.copy(first, src, stream=slow, non_blocking=True)
        gpucopy.copy([second, tensor("device", [0])], [src, token], stream=quick, non_blocking=True)
        del token
        quick.wait()
        assert soon(lambda: released() is None)
        resize = src.storage.resize_
    resize(0)
    src.view[0] = 2
    slow.wait()
    assert (get(first), get(second), vars(src.storage)) == ([1], [1], {"size": 0})


def test_to_keeps_the_structure():
    pair, shared = namedtuple("pair", "left right"), tensor("pageable", [1, 2])
    tree = OrderedDict(
        named=pair(shared, [shared, "text", None]),
        counted=defaultdict(int, a=tensor("pinned", [3])),
        wrapped=(UserDict(b=shared), MappingProxyType({"c": shared}), array := np.ones(1)),
    )
    tree._metadata = "kept"
    moved = gpucopy.to(tree, "cuda")

    new = moved["named"].left
    assert (get(new).tolist(), new.is_cuda, tree["wrapped"][0]["b"]) == ([1, 2], True, shared)
    assert (type(moved), moved._metadata) == (OrderedDict, "kept")
    assert moved["named"].right == [new, "text", None]
    assert (get(moved["counted"]["a"]).tolist(), moved["counted"]["missing"]) == ([3], 0)
    assert list(map(type, moved["wrapped"])) == list(map(type, tree["wrapped"]))
    assert moved["wrapped"] == ({"b": new}, {"c": new}, array)
    assert gpucopy.to(new, "cpu").view.tolist() == [1, 2]


def test_to_keeps_what_a_container_has_beside_its_items():
    class Attributes(dict):
        def __init__(self, **items):
            super().__init__(items)
            self.__dict__ = self

    class Named(list):
        pass

    named, packed = Named([tensor("pageable", [1])]), PackedSequence([tensor("pageable", [2])])
    named.name = "kept"
    others = [os.environ, sys.version_info]
    moved = gpucopy.to([Attributes(x=named[0]), named, packed, *others], "cuda")
    assert moved[0].x is moved[0]["x"] is moved[1][0] is not named[0]
    assert (moved[1].name, moved[2]) == ("kept", "moved by PyTorch")
    assert all(map(operator.is_, moved[3:], others))


def test_to_refuses_a_mapping_that_it_cannot_build():
    class File(Mapping):
        def __init__(self, path):
            self.loaded = {"x": tensor("pageable", [1])}

        def __getitem__(self, key):
            return self.loaded[key]

        def __iter__(self):
            return iter(self.loaded)

        def __len__(self):
            return 1

    with pytest.raises(TypeError, match="a File cannot be built"):
        gpucopy.to(File("weights"), "cuda")


def test_to_leaves_to_pytorch_what_is_more_than_bytes():
    plain = [tensor("pageable", [i]) for i in range(3)]
    odd = [tensor("pageable", [0], **{name: True}) for name in ("negated", "requires_grad")]
    moved = gpucopy.to(
        [plain[0], odd[0], plain[1], odd[1], plain[2], tensor("device", [0])], "cuda"
    )
    assert [get(x).item() for x in moved[::2]] == [0, 1, 2]
    assert moved[1::2] == ["moved by PyTorch"] * 3
