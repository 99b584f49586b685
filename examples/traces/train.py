"""A training loop that loses time in three lines, each with its change. See docs/traces.md."""

import argparse
import statistics
import time

import torch

SAMPLES, TOKENS, WIDTH, LAYERS, STEPS = 192, 48, 384, 10, 10
CHANGES = ["load", "weigh", "log_norms"]


def load(samples: list[torch.Tensor], changed: bool) -> list[torch.Tensor]:
    if changed:
        import gpucopy

        return gpucopy.to(samples, "cuda")
    return [sample.to("cuda") for sample in samples]


def weigh(changed: bool) -> torch.Tensor:
    weights = [1 + sample / SAMPLES for sample in range(SAMPLES)]
    return torch.tensor(weights).to("cuda", non_blocking=changed)


def log_norms(model: torch.nn.Module, changed: bool) -> list[float]:
    gradients = [p.grad for p in model.parameters() if p.grad is not None]
    if changed:
        return torch.stack([gradient.norm().detach() for gradient in gradients]).tolist()
    return [gradient.norm().item() for gradient in gradients]


class Training:
    def __init__(self) -> None:
        torch.manual_seed(0)
        layer = torch.nn.TransformerEncoderLayer(WIDTH, 6, 4 * WIDTH, dropout=0, batch_first=True)
        self.model = torch.nn.TransformerEncoder(layer, LAYERS, enable_nested_tensor=False).cuda()
        self.optimizer = torch.optim.SGD(self.model.parameters(), lr=1e-4)
        self.samples = [torch.randn(TOKENS, WIDTH) for _ in range(SAMPLES)]

    def step(self, changes: list[str]) -> list[float]:
        output = self.model(torch.stack(load(self.samples, "load" in changes)))
        loss = (output.square().mean((1, 2)) * weigh("weigh" in changes)).mean()
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return log_norms(self.model, "log_norms" in changes)

    def time(self, changes: list[str]) -> float:
        """Milliseconds per step. A step ends by reading from the GPU, so nothing is left over."""
        start = time.perf_counter()
        for _ in range(STEPS):
            self.step(changes)
        return (time.perf_counter() - start) / STEPS * 1e3

    def saving(self, changes: list[str]) -> float:
        """Milliseconds per step. The two versions take turns, so noise affects both equally."""
        return statistics.median(self.time([]) - self.time(changes) for _ in range(9))

    def record(self, changes: list[str], path: str) -> None:
        with torch.profiler.profile(
            schedule=torch.profiler.schedule(wait=0, warmup=2, active=STEPS, repeat=1),
            on_trace_ready=lambda done: done.export_chrome_trace(path),
            with_stack=True,
        ) as profiler:
            for _ in range(2 + STEPS):
                self.step(changes)
                profiler.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trace", help="where to write a trace of PyTorch's profiler")
    parser.add_argument("--change", nargs="+", default=[], choices=CHANGES)
    parser.add_argument("--savings", action="store_true", help="measure what each change saves")
    arguments = parser.parse_args()

    training = Training()
    training.time(arguments.change)
    print(f"{training.time(arguments.change):.1f} ms per step")
    if arguments.savings:
        for changes in [*([change] for change in CHANGES), CHANGES]:
            print(f"{', '.join(changes)}: saves {training.saving(changes):.2f} ms per step")
    if arguments.trace:
        training.record(arguments.change, arguments.trace)


if __name__ == "__main__":
    main()
