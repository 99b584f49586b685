"""Writes one made-up application's trace as each profiler would.

usage: made_up_traces.py FOLDER STEPS [FILE...]    by default, every file of WRITERS
"""

import csv
import json
import pickle
import sqlite3
import sys
from collections import namedtuple
from pathlib import Path

# One step. Times are (start, end) in microseconds; `wait` is the wait that follows the call.
Copy = namedtuple("Copy", "way source destination size run call wait")
COPIES = [
    Copy("HtoD", "Pageable", "Device", 24, (20, 22), (10, 16), (17, 30)),
    Copy("HtoD", "Pageable", "Device", 1048580, (50, 150), (40, 46), (47, 152)),
    Copy("HtoD", "Pinned", "Device", 4000004, (310, 510), (300, 305), None),
    Copy("DtoD", "Device", "Device", 64, (700, 702), (320, 325), None),
    Copy("DtoH", "Device", "Pageable", 4, (905, 907), (900, 915), (916, 918)),
]
KERNEL, MEMSET, STEP_US = (410, 700), (800, 801), 1000
HEAP = [(30, 1 << 46, 512), (31, 1 << 45, 2048), (32, 1 << 46, -512), (950, 1 << 45, -2048)]
LAUNCH, MALLOC, FREE = (330, 335), (340, 360), (960, 980)
KERNEL_NAME = "void blend<float, 4>(float *, int)"
GPU = "Made-up GPU (0)"


def at(step, period, unit=1):
    """The start and the length."""
    return (step * STEP_US + period[0]) * unit, (period[1] - period[0]) * unit


def numbered(step):
    return enumerate(COPIES, 1 + step * len(COPIES))


def kineto_events(step, rocm, old):
    def event(category, name, period, **args):
        start, length = at(step, period)
        return {
            "ph": "X",
            "cat": category,
            "name": name,
            "ts": 1.7e15 + start,
            "dur": length,
            "pid": 77,
            "tid": 78,
            "args": args,
        }

    device, runtime = (2 if rocm else 0), ("Runtime" if old else "cuda_runtime")
    yield event("Operator" if old else "user_annotation", f"ProfilerStep#{step}", (0, STEP_US))
    yield event("gpu_user_annotation", f"ProfilerStep#{step}", (20, 907))
    yield event("user_annotation", f"step {step}", (5, 990))
    yield event("user_annotation", "Optimizer.step#SGD.step", (600, 800))
    yield event("python_function", "train.py(3): step", (8, 985))
    yield event("python_function", "data.py(7): load", (9, 160))
    yield event("python_function", "torch/_tensor.py(40): to", (9, 155))
    yield event("cpu_op", "aten::to", (9, 154))
    yield event("cpu_op", "aten::item", (899, 920))
    prefix, launch = "hip" if rocm else "cuda", 10**8 + step
    yield event(runtime, f"{prefix}LaunchKernel", LAUNCH, correlation=launch)
    kernel = "Kernel" if old else "kernel"
    yield event(kernel, KERNEL_NAME, KERNEL, device=device, correlation=launch)
    for number, copy in numbered(step):
        name = f"Memcpy {copy.way} ({copy.source} -> {copy.destination})"
        calls = [event(runtime, "cudaMemcpyAsync", copy.call, correlation=number)]
        if rocm:
            name = name.replace("Pageable", "Host").replace("Pinned", "Host")
            name = name if copy.size > 100 else "Memcpy DtoD (Device -> Device)"
            call = "hipMemcpyWithStream" if copy.wait else "hipMemcpyAsync"
            period = (copy.call[0], (copy.wait or copy.call)[1])
            kind = str(1 + ["HtoD", "DtoH", "DtoD"].index(copy.way))
            calls = [event(runtime, call, period, correlation=number, kind=kind)]
        elif copy.wait:
            calls.append(event(runtime, "cudaStreamSynchronize", copy.wait))
        args = {"device": device, "correlation": number, "bytes": copy.size}
        events = [event("Memcpy" if old else "gpu_memcpy", name, copy.run, **args), *calls]
        yield from events if number % 2 else reversed(events)
    for time, address, size in HEAP:
        args = {"Device Type": 6 if rocm else 1, "Device Id": 0, "Bytes": size}
        args.update({} if old else {"Addr": address})
        yield event("cpu_instant_event", "[memory]", (time, time), **args)


def write_kineto(path, steps, rocm=False, old=False):
    with path.open("w") as file:
        file.write('{"schemaVersion": 1, "traceEvents": [\n')
        for step in reversed(range(steps)):
            file.writelines(json.dumps(event) + ",\n" for event in kineto_events(step, rocm, old))
        file.write('{"ph": "M", "name": "process_name", "args": {"name": "python"}}]}\n')


def write_sqlite(path, steps, nvprof=False):
    path.unlink(missing_ok=True)
    database = sqlite3.connect(path)
    database.executescript("""
        PRAGMA page_size = 512;
        CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT NOT NULL);
        INSERT INTO StringIds VALUES (1, 'cudaMemcpyAsync_v3020'),
            (2, 'cudaStreamSynchronize_v3020'), (3, 'step 0'), (4, 'cudaLaunchKernel_v7000'),
            (5, 'cudaMalloc_v3020'), (6, 'cudaFree_v3020'), (7, '/src/app'), (8, 'main'),
            (9, 'Buffer::Buffer(size_t)'), (10, 'cudaMalloc'), (11, '/usr/lib/libcuda.so.1');
        CREATE TABLE CUDA_CALLCHAINS (id, symbol, module, stackDepth);
        INSERT INTO CUDA_CALLCHAINS VALUES (1, 10, 11, 0), (1, 10, 7, 1),
            (1, 9, 7, 2), (1, 8, 7, 3);
        CREATE TABLE CUDA_GPU_MEMORY_USAGE_EVENTS (start, end, address, bytes, correlationId,
            globalPid);
        CREATE TABLE NVTX_EVENTS (start, end, text, textId, globalTid);
        CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, correlationId, globalPid);
        CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId,
            callchainId);
        CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, -- in ns
            copyKind, bytes, srcKind, dstKind, deviceId, correlationId, globalPid, copyCount);
    """)
    if nvprof:
        database.execute("ALTER TABLE StringIds RENAME TO StringTable")
    memories = ["Unknown"] * nvprof + ["Pageable", "Pinned", "Device"]
    process = 1 << 48 | 77 << 24

    def insert(table, step, period, *values):
        start, length = at(step, period, 1000)
        marks = ", ?" * len(values)
        database.execute(
            f"INSERT INTO {table} VALUES (?, ?{marks})", (start, start + length, *values)
        )

    def call(step, period, number, name, chain=None):
        insert("CUPTI_ACTIVITY_KIND_RUNTIME", step, period, process | 78, number, name, chain)

    for step in reversed(range(steps)):
        name = (f"step {step}", None) if step else (None, 3)
        insert("NVTX_EVENTS", step, (0, STEP_US), *name, process | 78)
        insert("NVTX_EVENTS", step, (9, 160), f"batch {step}", None, process | 78)
        launch, malloc, free = range(10**8 + 3 * step, 10**8 + 3 * step + 3)
        call(step, LAUNCH, launch, 4)
        insert("CUPTI_ACTIVITY_KIND_KERNEL", step, KERNEL, 0, launch, process)
        call(step, MALLOC, malloc, 5, chain=1)
        call(step, FREE, free, 6)
        for period, number in (MALLOC, malloc), (FREE, free):
            insert("CUDA_GPU_MEMORY_USAGE_EVENTS", step, period, 1 << 40, 4096, number, process)
        for number, copy in numbered(step):
            kind = {"HtoD": 1, "DtoH": 2, "DtoD": 8}[copy.way]
            sides = memories.index(copy.source), memories.index(copy.destination)
            values = kind, copy.size, *sides, 0, number, process, 1
            insert("CUPTI_ACTIVITY_KIND_MEMCPY", step, copy.run, *values)
            call(step, copy.call, number, 1)
            if copy.wait:
                call(step, copy.wait, 0, 2)
    database.commit()


def gpu_rows(steps):
    """Start and duration in ns, bytes, source, destination and name."""
    for step in range(steps):
        for copy in COPIES:
            name = f"[CUDA memcpy {copy.way}]"
            yield *at(step, copy.run, 1000), copy.size, copy.source, copy.destination, name
        yield *at(step, KERNEL, 1000), None, "", "", KERNEL_NAME
        yield *at(step, MEMSET, 1000), 4096, "Device", "", "[CUDA memset]"


def nsys_rows(steps, comma):
    times = "Start (ns)", "Duration (ns)"
    yield *times, "Bytes (MB)", "Throughput (MB/s)", "SrcMemKd", "DstMemKd", "Device", "Name"
    for start, length, size, source, destination, name in gpu_rows(steps):
        amounts = (size, size * (10**9 // length)) if size else ()
        cells = [f"{amount / 1e6:{comma}.3f}" for amount in amounts] or ["", ""]
        yield f"{start:{comma}}", f"{length:{comma}}", *cells, source, destination, GPU, name


def write_nsys_csv(path, steps):
    with path.open("w") as file:
        file.write("Processing [a.sqlite] with [cuda_gpu_trace.py]...\n")
        csv.writer(file, lineterminator="\n").writerows(nsys_rows(steps, ""))
        file.write("\nProcessing [a.sqlite] with [cuda_api_sum.py]...\nCalls,Name\n9,cudaFree\n")


def write_nsys_columns(path, steps):
    widths = 15, 13, 10, 17, 8, 8, 15, 36
    with path.open("w") as file:
        file.write("\n ** CUDA GPU Trace (cuda_gpu_trace):\n\n")
        for number, row in enumerate(nsys_rows(steps, ",")):
            aligns = ">>>><<<<" if number else "^" * len(widths)
            cells = (
                f"{cell:{align}{width}}"
                for cell, align, width in zip(row, aligns, widths, strict=True)
            )
            file.write(" " + "  ".join(cells) + "\n")
            if number == 0:
                file.write(" " + "  ".join("-" * width for width in widths) + "\n")
        file.write("\n Calls    Name\n -----  --------\n     9  cudaFree\n")


def write_nvprof(path, steps):
    with path.open("w") as file:
        file.write("==7== NVPROF is profiling process 7, command: ./a\n==7== Profiling result:\n")
        file.write('"Start","Duration","Size","Throughput","Device","Name"\nms,us,KB,GB/s,,\n')
        for start, length, size, _, _, name in gpu_rows(steps):
            amounts = f"{size / 1024:f},{size / length * 1e9 / 2**30:f}" if size else ","
            file.write(f'{start / 1e6:f},{length / 1e3:f},{amounts},"{GPU}","{name}"\n')


def write_snapshot(path, steps, protocol=4):
    frames = [{"name": "f" * 9 * line, "filename": "a.py", "line": line} for line in range(1, 8)]
    events = [{"action": "segment_alloc", "addr": 1 << 45, "size": 1 << 21, "frames": []}]
    for step in range(steps):
        for time, addr, size in HEAP:
            for action in ["alloc"] if size > 0 else ["free_requested", "free_completed"]:
                time_us = 17 * 10**14 + step * STEP_US + time
                event = {"action": action, "addr": addr, "size": abs(size), "time_us": time_us}
                events.append({**event, "frames": frames[:]})
    events.append({"action": "oom", "size": 1 << 30, "device_free": 1 << 20, "frames": frames})
    block = {
        "size": 1024,
        "requested_size": 1000,
        "state": "active_allocated",
        "frames": frames[2:],
    }
    segment = {"device": 1, "address": 1 << 44, "total_size": 1 << 21, "blocks": [block]}
    segments = [{**segment, "segment_pool_id": (0, 0), "is_expandable": False, "share": 0.5}]
    with path.open("wb") as file:
        pickle.dump({"segments": segments, "device_traces": [[], events]}, file, protocol)


WRITERS = {
    "pytorch.json": write_kineto,
    "pytorch-rocm.json": lambda path, steps: write_kineto(path, steps, rocm=True),
    "pytorch-2021.json": lambda path, steps: write_kineto(path, steps, old=True),
    "nsys.sqlite": write_sqlite,
    "nvprof.sqlite": lambda path, steps: write_sqlite(path, steps, nvprof=True),
    "nsys.csv": write_nsys_csv,
    "nsys.txt": write_nsys_columns,
    "nvprof.csv": write_nvprof,
    "snapshot.pickle": write_snapshot,
    "snapshot-2.pickle": lambda path, steps: write_snapshot(path, steps, protocol=2),
}

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[3:] or WRITERS:
        WRITERS[name](folder / name, int(sys.argv[2]))
