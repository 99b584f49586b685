"""Failures, and the start and end of a process, where the device counts what is still alive."""

import ctypes
import os
import subprocess
import sys
import weakref

import numpy as np
import pytest

import gpucopy
from device import KINDS, noise, put, runtime, same, soon

START = "import gpucopy, os, sys, numpy as np; from device import *\n"


def run(script, **variables):
    result = subprocess.run(
        [sys.executable, "-W", "ignore::DeprecationWarning", "-c", START + script],
        cwd=os.path.dirname(__file__),
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=100,
    )
    return result.returncode, result.stderr


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"GPUBENCH_EMULATOR_DRIVER_VERSION": "0"}, "gpucopy needs an NVIDIA driver"),
        ({"GPUBENCH_EMULATOR_DRIVER_VERSION": "11040"}, "cudaErrorInsufficientDriver"),
        ({"GPUBENCH_EMULATOR_DEVICE_COUNT": "0"}, "cudaErrorNoDevice"),
        ({"GPUCOPY_TUNING": "nonsense"}, "check GPUCOPY_TUNING"),
    ],
)
def test_no_way_to_copy(variables, message):
    code, errors = run("gpucopy.copy(np.zeros(3), np.ones(3))", **variables)
    assert code == 1
    assert errors.splitlines()[-1].startswith("RuntimeError: ")
    assert message in errors.splitlines()[-1]


def test_a_fork_and_an_exit_while_a_copy_is_under_way():
    script = """
gpucopy.copy(put("device", [0, 0]), put("pinned", [1, 2]), non_blocking=True)
if os.fork() == 0:
    import atexit, weakref
    weakref.finalize._registry.clear()
    atexit._run_exitfuncs()
    os._exit(0)
assert os.wait()[1] == 0
gpucopy.copy(put("device", [0, 0]), np.array([1, 2]))
"""
    assert run(script) == (0, "")


def test_a_child_that_is_the_first_to_copy_ends_its_copies_at_exit():
    script = """
if os.fork():
    sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
gpucopy.copy(put("device", np.zeros(1 << 15)), np.ones(1 << 15), non_blocking=True)
"""
    assert run(script) == (0, "")


def test_a_child_cannot_use_its_parents_copies():
    script = """
import pytest
dst, src = put("device", [0, 0]), put("pinned", [1, 2])
gpucopy.copy(dst, src, non_blocking=True)
if os.fork() == 0:
    try:
        gpucopy.synchronize()
        with pytest.raises(RuntimeError, match="spawn"):
            gpucopy.copy(dst, src)
        os._exit(0)
    finally:
        os._exit(1)
assert os.wait()[1] == 0
"""
    assert run(script) == (0, "")


def test_letting_go_of_a_graphs_array_leaves_the_next_capture_whole():
    script = """
dst, src, errors = put("device", [0, 0]), [put("pinned", [1, 2])], []
weakref.finalize(src[0], lambda: errors.append(forbidden_in_a_capture()))
with Stream().capture() as graph:
    gpucopy.copy(dst, src.pop())
with Stream().capture():
    graph.destroy()
    assert soon(lambda: errors == [0])
"""
    assert run(script) == (0, "")


def test_another_device_than_the_current_one():
    script = """
cuda("cudaSetDevice", 1)
dst = put("device", [0, 0])
dst.device = 1
cuda("cudaSetDevice", 0)
gpucopy.copy(dst, put("pinned", [1, 2]))
gpucopy.synchronize()
assert not made_by("cudaGetDevice").value
assert get(dst).tolist() == [1, 2]
"""
    assert run(script, GPUBENCH_EMULATOR_DEVICE_COUNT="2") == (0, "")


def test_a_bad_index_that_no_call_reports_fails_the_process():
    script = """
dst, src, index = put("device", [0]), put("device", [7, 8]), put("device", [-1])
with stalled():
    gpucopy.copy_rows(dst, None, src, index)
"""
    code, errors = run(script)
    assert code == 1
    assert "IndexError: in an earlier copy_rows, an index on the GPU was out of range" in errors


@pytest.mark.parametrize(("row", "code"), [(1, 0), (-1, 1)])
def test_a_bad_index_fails_a_forked_worker_too(row, code):
    script = f"""
import multiprocessing
def work():
    dst, src, index = put("device", [0]), put("device", [7, 8]), put("device", [{row}])
    with stalled():
        gpucopy.copy_rows(dst, None, src, index)
worker = multiprocessing.get_context("fork").Process(target=work)
worker.start()
worker.join()
sys.exit(worker.exitcode)
"""
    result, errors = run(script)
    assert (result, "IndexError: in an earlier copy_rows" in errors) == (code, code == 1)


@pytest.mark.parametrize("non_blocking", [False, True])
def test_each_cuda_call_fails_in_turn(rng, non_blocking):
    runtime.emulator_failed_call.restype = ctypes.c_char_p
    values = noise(rng, (3, 100))
    src = [put(kind, row) for kind, row in zip(KINDS, values, strict=True)]
    watched, raised = weakref.ref(src[1]), 0
    for call in range(1, 500):
        dst = [put("device", np.zeros(100, np.uint8)) for _ in src]
        runtime.emulator_fail_call(ctypes.c_size_t(call), 0)
        try:
            gpucopy.copy(dst, src, non_blocking=non_blocking)
            gpucopy.synchronize()
            failure = None
        except RuntimeError as error:
            failure = str(error)
        reached = runtime.emulator_failed_call()
        runtime.emulator_fail_call(ctypes.c_size_t(0), 0)
        gpucopy.synchronize()
        assert "cudaErrorOperatingSystem" in failure if failure else all(map(same, dst, values))
        raised += failure is not None
        if not reached:
            break
    assert raised > 5
    assert not reached
    del src
    assert soon(lambda: watched() is None)
