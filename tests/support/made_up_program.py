"""Runs a made-up program on a made-up GPU, and writes its trace as `gpubench profile` would.

usage: made_up_program.py STEPS STATEMENTS

The statements are Python, one a line, and call the functions of Program. A call's site is its line
in app.cu. What a change saves can so be had from running the program with it.
"""

import json
import sys

CALL_US, LATENCY_US, BYTES_A_US = 3, 2, 10_000
KINDS = {"up": (1, "HtoD"), "down": (2, "DtoH")}


class Program:
    def __init__(self):
        self.events = [{"ph": "M", "name": "gpubench_profile", "args": {"version": 1}}]
        self.host_us = self.gpu_us = 0
        self.line = self.calls = 0
        self.stacks = {}

    def emit(self, category, name, start, length, **args):
        where = {"pid": 1, "tid": 1, "ts": start, "dur": length}
        self.events.append({"ph": "X", "cat": category, "name": name, **where, "args": args})

    def stack(self, *frames):
        if frames and frames not in self.stacks:
            function, file, line = frames[-1]
            args = {"parent": self.stack(*frames[:-1]), "function": function, "file": file}
            self.stacks[frames] = args["id"] = len(self.stacks) + 1
            args.update(line=line, module="/src/app")
            self.events.append({"ph": "M", "name": "stack_frame", "args": args})
        return self.stacks.get(frames, 0)

    def call(self, name, end, within=(), **args):
        stack = self.stack(("main", "/src/app.cu", self.line), *within)
        length, self.calls = end - self.host_us, self.calls + 1
        args.update(correlation=self.calls, stack=stack, overhead=1e-6)
        self.emit("cuda_runtime", name, self.host_us, length, **args)
        self.host_us = end

    def queue(self, category, name, length, late=0, **args):
        start = max(self.gpu_us + 1, self.host_us + CALL_US + LATENCY_US + late)
        self.emit(category, name, start, length, correlation=self.calls + 1, device=0, **args)
        self.gpu_us = start + length

    def after_gpu(self, us=CALL_US):
        return max(self.host_us, self.gpu_us) + us

    def think(self, us):
        self.host_us += us

    def launch(self, us, late=0):
        self.queue("kernel", "work", us, late)
        self.call("cudaLaunchKernel", self.host_us + CALL_US)

    def copy(self, way, size, host=1 << 30, device=1 << 40, memory="Pinned", blocks=True):
        kind, name = KINDS[way]
        sides = f"{memory} -> Device" if way == "up" else f"Device -> {memory}"
        self.queue("gpu_memcpy", f"Memcpy {name} ({sides})", 1 + size / BYTES_A_US, bytes=size)
        piece = [device, host, size] if way == "up" else [host, device, size]
        end = self.after_gpu() if blocks else self.host_us + CALL_US
        self.call("cudaMemcpy" if blocks else "cudaMemcpyAsync", end, kind=kind, pieces=[piece])

    def wait(self):
        self.call("cudaDeviceSynchronize", self.after_gpu())

    def malloc(self, size, address=1 << 40, us=100, within=()):
        self.call("cudaMalloc", self.host_us + us, within, bytes=size, address=address)

    def free(self, address=1 << 40):
        self.call("cudaFree", self.after_gpu(100), address=address)


if __name__ == "__main__":
    program = Program()
    names = {name: getattr(program, name) for name in dir(program)}
    for step in range(int(sys.argv[1])):
        start = program.host_us
        for program.line, statement in enumerate(sys.argv[2].split("\n"), 1):
            exec(statement.strip(), {**names, "step": step})
        program.emit("user_annotation", f"step {step}", start, program.host_us - start)
    program.line += 1
    program.wait()
    json.dump({"traceEvents": program.events}, sys.stdout)
