"""Each mistake raises an exception that names the item, before any byte moves."""

import re
import sys

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

import gpucopy
from device import Plain, get, put, wait


def floats(*shape):
    return np.ones(shape, np.float32)


def frozen(array):
    array.flags.writeable = False
    return array


def gpu(values):
    return put("device", values)


class Immutable(Plain):
    __module__ = "jaxlib._jax"


class OldAndUnwritable:
    def __dlpack__(self, stream=None):
        return floats(2).__dlpack__()


def overlapping():
    values = floats(5)
    return values[1:], values[:-1]


def own_transpose():
    values = floats(3, 3)
    return values, values.T


PAIRS = {
    "dst[1] has shape (2, 3), but src[1] has shape (3, 2)": lambda: (floats(2, 3), floats(3, 2)),
    "dst[1] has shape (), but src[1] has shape (1,)": lambda: (floats(), floats(1)),
    "dst[1] has shape (0,), but src[1] has shape (0, 2)": lambda: (floats(0), floats(0, 2)),
    "dst[1] is read-only": lambda: (frozen(floats(2)), floats(2)),
    "dst[1] is read-only ": lambda: (gpu(floats(2)).viewed(frozen), floats(2)),
    "dst[1] is read-only  ": lambda: (frozen(np.zeros(2, "U1")), np.zeros(2, "U1")),
    "dst[1] is read-only   ": lambda: (put("device", floats(2), Immutable), floats(2)),
    "dst[1] is read-only    ": lambda: (OldAndUnwritable(), floats(2)),
    "src[1] is a broadcast view": lambda: (floats(3), np.broadcast_to(floats(1), 3)),
    "src[1] is reversed along an axis": lambda: (floats(3), floats(3)[::-1]),
    "dst[1] is a view whose elements overlap": lambda: (as_strided(floats(1), [3], [0]), floats(3)),
    "dst[1] and its source are views with more than two strided axes": lambda: (
        floats(5, 5, 5)[::2, ::2, ::2],
        floats(3, 3, 3),
    ),
    "dst[1] overlaps its source": overlapping,
    "dst[1] overlaps its source ": own_transpose,
    "src[1] is on GPU 1, but an array before it is on GPU 0": lambda: (
        floats(2),
        Plain(floats(2), device=1),
    ),
}
TYPES = {
    "dst[1] has type float32, but src[1] has type int32": lambda: (floats(2), np.ones(2, "i4")),
    "dst[1] has type float32, but src[1] has type >f4": lambda: (floats(2), np.ones(2, ">f4")),
    "src[1] cannot be copied: it is of class list": lambda: (floats(2), [1.0, 2.0]),
    "dst[1] cannot be copied: it is of class NoneType": lambda: (None, floats(2)),
    "dst[1] cannot be copied: it holds Python objects": lambda: (np.ones(2, object),) * 2,
    "src[1] cannot be copied: it is neither on the host nor on a CUDA device": lambda: (
        floats(2),
        Plain(floats(2), device_type=10),
    ),
}


@pytest.mark.parametrize("message", [*PAIRS, *TYPES])
def test_a_bad_pair(message):
    to, source = (PAIRS | TYPES)[message]()
    first = gpu([0, 0])
    with pytest.raises(
        ValueError if message in PAIRS else TypeError, match=re.escape(message.strip())
    ):
        gpucopy.copy([first, to], [put("pinned", [1, 2]), source])
    wait()
    assert get(first).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("error", "message", "dst", "src"),
    [
        (ValueError, "dst has length 2, but src has length 1", [floats(1)] * 2, [floats(1)]),
        (ValueError, "dst has shape (1,), but src has", floats(1), floats(2)),
        (ValueError, "dst['a'] has shape (1,), but src['a']", {"a": floats(1)}, {"a": floats(2)}),
        (ValueError, "src['a'] is missing", {"a": floats(1)}, {}),
        (ValueError, "dst['%s'] is missing", {}, {"%s": floats(1)}),
        (ValueError, "dst[0]['a'][1] has shape", [{"a": [0, floats(1)]}], [{"a": (0, floats(2))}]),
        (ValueError, "src[0]['a'] is missing", [{"a": floats(1)}], [{}]),
        (ValueError, "dst['a'] has length 1, but src['a'] has", {"a": [floats(1)]}, {"a": []}),
        (ValueError, "dst['lr'] is 0.1, but src['lr'] is 0.2", {"lr": 0.1}, {"lr": 0.2}),
        (TypeError, "not ndarray and list", floats(1, 1), [floats(1)]),
        (TypeError, "not dict and list", {0: floats(1)}, [floats(1)]),
        (TypeError, "not int and NoneType", 1, None),
    ],
)
def test_bad_arguments(error, message, dst, src):
    with pytest.raises(error, match=re.escape(message)):
        gpucopy.copy(dst, src)


@pytest.mark.parametrize(
    ("error", "stream"),
    [(TypeError, "0"), (TypeError, True), (ValueError, -1), (ValueError, 2**64)],
)
def test_a_bad_stream(error, stream):
    with pytest.raises(error, match="stream"):
        gpucopy.copy(floats(1), floats(1), stream=stream)


@pytest.mark.parametrize(
    ("error", "message", "changes"),
    [
        (IndexError, "dst_index[1] is 4, but dst has 4 rows", {"dst_index": [0, 4]}),
        (IndexError, "src_index[1] is -1, but src has 3 rows", {"src_index": [0, -1]}),
        (IndexError, f"src_index[1] is {2**70},", {"src_index": [0, 2**70]}),
        (IndexError, "src_index[1] is -1,", {"src_index": np.array([0, -1], np.int8)}),
        (IndexError, f"src_index[0] is {2**63},", {"src_index": np.array([2**63, 0], np.uint64)}),
        (IndexError, "src has no rows", {"src": floats(0, 2), "src_index": Plain(np.arange(2))}),
        (TypeError, "dst_index[1] is 1.0, not an integer", {"dst_index": [0, 1.0]}),
        (TypeError, "dst_index[1] is array([1, 2]), not an", {"dst_index": [0, np.array([1, 2])]}),
        (TypeError, "dst_index[0] is False, not an integer", {"dst_index": [False, True]}),
        (TypeError, "dst_index must hold plain integers", {"dst_index": np.ones(2, bool)}),
        (TypeError, "dst_index must hold plain integers", {"dst_index": np.ones(2, ">i4")}),
        (TypeError, "dst_index must be an array, a list or None", {"dst_index": slice(2)}),
        (TypeError, "must be of type int32 or int64", {"dst_index": Plain(np.ones(2, "i2"))}),
        (TypeError, "dst has type float32, but src has type float64", {"src": np.ones((3, 2))}),
        (TypeError, "src cannot be copied", {"src": [floats(2)] * 3}),
        (
            ValueError,
            "src_index is on the GPU, so it must be",
            {"src_index": Plain(np.arange(4))[::2]},
        ),
        (ValueError, "src_index has 2 axes, not 1", {"src_index": np.zeros((2, 1), int)}),
        (ValueError, "dst_index has length 2, but src_index has length 1", {"src_index": [0]}),
        (ValueError, "dst_index has length 2, but src has length 3", {"src_index": None}),
        (ValueError, "dst has rows of shape (2,), but src has rows of", {"src": floats(3, 1, 2)}),
        (ValueError, "must have rows without gaps", {"src": floats(3, 4)[:, ::2]}),
        (ValueError, "src is a view whose rows overlap or run", {"src": floats(3, 2)[::-1]}),
        (ValueError, "src has no axis", {"src": floats()}),
        (ValueError, "dst is read-only", {"dst": frozen(floats(4, 2))}),
    ],
)
def test_bad_rows(error, message, changes):
    dst = gpu(np.zeros((4, 2), np.float32))
    arguments = {"dst": dst, "dst_index": [0, 1], "src": floats(3, 2), "src_index": [0, 1]}
    with pytest.raises(error, match=re.escape(message)):
        gpucopy.copy_rows(**arguments | changes)
    wait()
    assert not get(dst).any()


def test_a_refused_call_keeps_no_reference():
    values = floats(2)
    references = sys.getrefcount(values)
    for bad in (floats(3), None, np.ones(2)):
        with pytest.raises((TypeError, ValueError)):
            gpucopy.copy([floats(2), bad], [values, values])
    assert sys.getrefcount(values) == references
