from collections.abc import Sequence

def copy(
    dst: tuple[object, ...],
    src: tuple[object, ...],
    keys: Sequence[object] | None,
    stream: int | None,
    gentle: bool,
    /,
) -> None: ...
def copy_rows(
    dst: object,
    dst_index: object,
    src: object,
    src_index: object,
    stream: int | None,
    gentle: bool,
    /,
) -> None: ...
def synchronize() -> None: ...
def shut_down() -> None: ...
