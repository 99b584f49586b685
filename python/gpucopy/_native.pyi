from collections.abc import Sequence

# `dst` and `src` have one length.
def copy(
    keys: Sequence[object] | None,
    dst: tuple[object, ...],
    src: tuple[object, ...],
    stream: int | None,
    gentle: bool,
    non_blocking: bool,
    /,
) -> None: ...
def copy_rows(
    dst: object,
    dst_index: object,
    src: object,
    src_index: object,
    stream: int | None,
    gentle: bool,
    non_blocking: bool,
    /,
) -> None: ...
def synchronize() -> None: ...
def shut_down() -> None: ...
