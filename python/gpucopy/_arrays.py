"""What the extension cannot learn from DLPack's C table. No framework is imported here."""

import struct
import sys
from functools import lru_cache
from typing import Any, NamedTuple

_VERSION = (1, 3)
_NO_SYNC = -1
_ON_HOST = -1
_ON_GPU = (2, 13)  # DLPack's kDLCUDA and kDLCUDAManaged

# By DLPack's codes, in NumPy's spelling.
_TYPES = (
    *("int{}", "uint{}", "float{}", "handle{}", "bfloat{}", "complex{}", "bool"),
    *("float8_e3m4", "float8_e4m3", "float8_e4m3b11fnuz", "float8_e4m3fn", "float8_e4m3fnuz"),
    *("float8_e5m2", "float8_e5m2fnuz", "float8_e8m0fnu"),
    *("float6_e2m3fn", "float6_e3m2fn", "float4_e2m1fn"),
)


class Traits(NamedTuple):
    """What holds for every array of a class."""

    table: object
    """The capsule of its C exchange table, or None."""
    is_torch: bool
    tells_stream: bool
    """Its framework has a current stream, which can be asked for."""
    is_immutable: bool
    takes_writes: bool
    """It has `__setitem__`. That decides where a capsule is too old to say "read-only"."""


class NotAnArrayError(TypeError):
    """An item does not support DLPack, and so may be a list or a mapping."""


class Layout(NamedTuple):
    """A NumPy or CuPy array that DLPack cannot describe. Shape and strides are packed int64."""

    address: int
    device: int
    read_only: bool
    type_name: str
    item_bytes: int
    shape: bytes
    stride_bytes: bytes


@lru_cache
def _framework(kind: type) -> str | None:
    packages = (base.__module__.partition(".")[0] for base in kind.__mro__)
    return next(
        (name for name in packages if name in ("torch", "cupy", "numpy", "jax", "jaxlib")), None
    )


def _dispatch(kind: type) -> object:
    return getattr(kind, "__torch_dispatch__", None)


@lru_cache
def traits(kind: type) -> Traits:
    if not hasattr(kind, "__dlpack__"):
        raise NotAnArrayError(f"it is of class {kind.__name__}, not an array that supports DLPack")
    framework = _framework(kind)
    is_torch = framework == "torch"
    is_subclass = is_torch and kind is not sys.modules["torch"].Tensor
    # DLPack would give the address of a DTensor's or a FakeTensor's view as its offset from null.
    if is_subclass and _dispatch(kind) is not _dispatch(sys.modules["torch"].Tensor):
        raise TypeError(f"its class, {kind.__name__}, keeps its values in a way of its own")
    table = getattr(kind, "__dlpack_c_exchange_api__", None)
    return Traits(
        table,
        is_torch,
        tells_stream=table is not None or framework in ("torch", "cupy"),
        is_immutable=framework in ("jax", "jaxlib"),
        takes_writes=hasattr(kind, "__setitem__"),
    )


def _capsule(array: Any, stream: int | None) -> object:
    try:
        return array.__dlpack__(stream=stream, max_version=_VERSION)
    except TypeError:  # from before DLPack 1.0
        return array.__dlpack__(stream=stream)


@lru_cache
def _dtype_name(dtype: Any) -> str:
    if dtype.hasobject:
        raise TypeError("it holds Python objects")
    return str(dtype)


def _layout(array: Any, address: int, device: int, read_only: bool) -> Layout:
    shape, strides = (struct.pack(f"{array.ndim}q", *x) for x in (array.shape, array.strides))
    name = _dtype_name(array.dtype)
    return Layout(address, device, read_only, name, array.itemsize, shape, strides)


def export(array: Any, stream: int | None) -> object:
    """Return a DLPack capsule or a Layout.

    A framework that does not tell its current stream is asked to make the copy's wait for it.
    """
    framework = _framework(array.__class__)
    if framework == "numpy":
        try:
            return _capsule(array, None)
        except BufferError:
            return _layout(array, array.ctypes.data, _ON_HOST, not array.flags.writeable)
    if framework == "cupy":
        try:
            return _capsule(array, _NO_SYNC)
        except BufferError:
            return _layout(array, array.data.ptr, array.device.id, read_only=False)
    if framework == "torch":
        return _capsule(array.detach(), _NO_SYNC if array.is_cuda else None)
    told = _NO_SYNC if traits(array.__class__).table else stream
    return _capsule(array, told if told and array.__dlpack_device__()[0] in _ON_GPU else None)


def current_stream(array: Any, device: int) -> int:
    """Return the current stream of the array's framework; the legacy stream if it is unknown."""
    framework = _framework(array.__class__)
    if framework == "cupy":
        return int(sys.modules["cupy"].cuda.get_current_stream(device).ptr)
    if framework == "torch":
        return int(sys.modules["torch"].cuda.current_stream(device).cuda_stream)
    return 0


def host_stream() -> int:
    """Return the stream for a call with no array on the GPU: PyTorch's current one, else CuPy's."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    handle = torch.cuda.current_stream().cuda_stream if torch and torch.cuda.is_initialized() else 0
    return int(handle or (cupy.cuda.get_current_stream().ptr if cupy else 0))


@lru_cache
def type_name(code: int, bits: int, lanes: int) -> str:
    name = _TYPES[code].format(bits) if code < len(_TYPES) else f"DLPack's {code} of {bits} bits"
    return name if lanes == 1 else f"{name}_x{lanes}"


def first_line(error: Exception) -> str:
    """Return the message without the C++ stack that PyTorch appends."""
    return str(error).partition("\n")[0]
