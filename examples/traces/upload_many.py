"""Profiles a loop that uploads many pageable tensors in each step. See docs/traces.md."""

import argparse
import random

import torch

TENSORS, STEPS = 500, 10


def upload(on_gpu: list[torch.Tensor], on_cpu: list[torch.Tensor], change: str | None) -> None:
    if change == "gpucopy":
        import gpucopy

        gpucopy.copy(on_gpu, on_cpu)
    else:
        for destination, source in zip(on_gpu, on_cpu, strict=True):
            destination.copy_(source, non_blocking=change is not None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace", help="where the profiler's trace goes")
    parser.add_argument("--change", choices=["non_blocking", "pin_memory", "gpucopy"])
    arguments = parser.parse_args()

    random.seed(0)
    lengths = [random.randint(1024, 32768) for _ in range(TENSORS)]
    on_cpu = [torch.rand(length) for length in lengths]
    if arguments.change == "pin_memory":
        on_cpu = [tensor.pin_memory() for tensor in on_cpu]
    batch = torch.empty(sum(lengths), device="cuda")
    on_gpu = list(batch.split(lengths))

    with torch.profiler.profile(
        schedule=torch.profiler.schedule(wait=1, warmup=4, active=STEPS, repeat=1),
        on_trace_ready=lambda done: done.export_chrome_trace(arguments.trace),
    ) as profiler:
        for _ in range(5 + STEPS):
            upload(on_gpu, on_cpu, arguments.change)
            loss = batch.sort().values.square().mean().item()
            profiler.step()
    print(f"loss {loss:.6f}")


if __name__ == "__main__":
    main()
