"""The emulated device, and two small frameworks on it: one with DLPack's C table, one without."""

import contextlib
import ctypes
import threading
import time
import weakref
from ctypes import CFUNCTYPE, POINTER, byref, c_int, c_size_t, c_void_p, py_object, pythonapi

import numpy as np

from gpucopy import _native

runtime = ctypes.CDLL(_native.__file__)
KINDS = ("pageable", "pinned", "device")
CUDA = 2  # as DLPack numbers devices


def cuda(name, *arguments):
    error = getattr(runtime, name)(*arguments)
    assert error == 0, f"{name} gave {error}"


def made_by(name, *arguments):
    handle = c_void_p()
    cuda(name, byref(handle), *arguments)
    return handle


def wait():
    cuda("cudaDeviceSynchronize")


@contextlib.contextmanager
def stalled(stream=None):
    """Hold a stream up. If anything waits for it meanwhile, the process ends."""
    runtime.emulator_stall(stream and stream.handle)
    try:
        yield
    finally:
        runtime.emulator_resume()


def forbidden_in_a_capture():
    """Stand for the cudaFree of a framework that has no cache, and return its error."""
    return runtime.cudaMalloc(byref(c_void_p()), c_size_t(0))


def soon(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.005)
    return condition()


def _bytes_from(allocate, free, count):
    address = made_by(allocate, c_size_t(max(count, 1)))
    block = (ctypes.c_uint8 * count).from_address(address.value)
    weakref.finalize(block, getattr(runtime, free), address)
    return np.frombuffer(block, np.uint8)


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int),
        ("device_id", c_int),
        ("ndim", c_int),
        ("dtype", ctypes.c_uint32),
        ("shape", c_void_p),
        ("strides", c_void_p),
        ("byte_offset", ctypes.c_uint64),
    )


class Managed(ctypes.Structure):
    _fields_ = (("head", c_void_p * 3), ("flags", ctypes.c_uint64), ("tensor", Tensor))


pythonapi.PyCapsule_GetPointer.restype = POINTER(Managed)
pythonapi.PyCapsule_New.restype = py_object


def managed(capsule):
    return pythonapi.PyCapsule_GetPointer(py_object(capsule), b"dltensor_versioned").contents


class Plain:
    """An array with only __dlpack__. NumPy does the bookkeeping, and never touches the bytes."""

    def __init__(self, view, device=0, device_type=CUDA):
        self.view, self.device, self.device_type = view, device, device_type

    def __repr__(self):
        return f"<{self.view.shape} of {self.view.dtype} on the device>"

    def __getitem__(self, key):
        return self.viewed(lambda view: view[key])

    def viewed(self, change):
        return type(self)(change(self.view), self.device, self.device_type)

    def __dlpack_device__(self):
        return self.device_type, self.device

    def __dlpack__(self, stream=None, max_version=None):
        capsule = self.view.__dlpack__(max_version=max_version)
        tensor = managed(capsule).tensor
        tensor.device_type, tensor.device_id = self.__dlpack_device__()
        return capsule


_current = threading.local()


@CFUNCTYPE(c_int, py_object, POINTER(Tensor))
def _describe(array, out):
    array.capsule = getattr(array, "capsule", None) or Plain.__dlpack__(array, max_version=(1, 0))
    out[0] = managed(array.capsule).tensor
    return 0


@CFUNCTYPE(c_int, c_int, c_int, POINTER(c_void_p))
def _current_stream(_type, _device, out):
    out[0] = getattr(_current, "stream", None)
    return 0


# Version 1.3, no older table, three functions that gpucopy has no use for, and two that it has.
_table = (c_void_p * 7)(
    1 | 3 << 32,
    None,
    None,
    None,
    None,
    *(ctypes.cast(f, c_void_p) for f in (_describe, _current_stream)),
)
_TABLE_NAME = b"dlpack_exchange_api"


class Tabled(Plain):
    """One with the C table too."""

    __dlpack_c_exchange_api__ = pythonapi.PyCapsule_New(_table, _TABLE_NAME, None)


class Stream:
    """In a `with`, it is Tabled's current one. A blocking one takes turns with the legacy one."""

    def __init__(self, blocking=False):
        self.handle = made_by("cudaStreamCreateWithFlags", 0 if blocking else 1)
        weakref.finalize(self, runtime.cudaStreamDestroy, self.handle)

    def __cuda_stream__(self):
        return 0, self.handle.value

    def __enter__(self):
        _current.stream = self.handle.value
        return self

    def __exit__(self, *_):
        _current.stream = None

    def wait(self):
        cuda("cudaStreamSynchronize", self.handle)

    def queue(self, to, source):
        """Queue a plain copy, which the device holds back until something waits for it."""
        cuda("cudaMemcpyAsync", address(to), address(source), size(to), 4, self.handle)

    @contextlib.contextmanager
    def capture(self):
        graph = Graph(self)
        cuda("cudaStreamBeginCapture", self.handle, 0)
        try:
            with self:
                yield graph
        finally:
            graph.end_capture()


class Graph:
    def __init__(self, stream):
        self.stream = stream

    def end_capture(self):
        graph = c_void_p()
        cuda("cudaStreamEndCapture", self.stream.handle, byref(graph))
        self.executable = made_by("cudaGraphInstantiate", graph, ctypes.c_uint64(0))
        cuda("cudaGraphDestroy", graph)
        self.destroy = weakref.finalize(self, runtime.cudaGraphExecDestroy, self.executable)

    def replay(self):
        cuda("cudaGraphLaunch", self.executable, self.stream.handle)
        self.stream.wait()


def _view(array):
    return array.view if isinstance(array, Plain) else array


def address(array):
    return c_void_p(_view(array).ctypes.data)


def size(array):
    return c_size_t(_view(array).nbytes)


def viewed(array, change):
    return array.viewed(change) if isinstance(array, Plain) else change(array)


def put(kind, values, framework=Tabled):
    """Return a copy of contiguous values, in that kind of memory."""
    values = np.array(values, order="C")
    if kind == "pageable":
        return values
    calls = ("cudaMallocHost", "cudaFreeHost") if kind == "pinned" else ("cudaMalloc", "cudaFree")
    view = _bytes_from(*calls, values.nbytes).view(values.dtype).reshape(values.shape)
    if values.nbytes:
        cuda("cudaMemcpy", address(view), address(values), size(values), 4)
        cuda("cudaStreamSynchronize", None)
    return view if kind == "pinned" else framework(view)


def get(array):
    """Return the values of a contiguous array. It waits for the legacy stream alone."""
    values = np.empty_like(_view(array))
    if values.nbytes:
        cuda("cudaMemcpy", address(values), address(array), size(values), 4)
    cuda("cudaStreamSynchronize", None)
    return values


def noise(rng, shape, dtype=np.uint8):
    count = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return rng.integers(256, size=count, dtype=np.uint8).view(dtype).reshape(shape)


def same(array, values):
    return get(array).tobytes() == values.tobytes()
