"""Trains on sequences of random lengths, which fragments PyTorch's cache. Prints the memory that
was reserved, and writes a snapshot for `gpubench import`. See docs/allocators.md."""

import argparse
import random

import torch

VOCABULARY, BATCH, LONGEST, STEPS = 16000, 16, 512, 24


def train(width: int, layers: int) -> None:
    random.seed(0)
    model = torch.nn.Sequential(
        torch.nn.Embedding(VOCABULARY, width),
        *(torch.nn.TransformerEncoderLayer(width, 8, batch_first=True) for _ in range(layers)),
        torch.nn.Linear(width, VOCABULARY),
    ).cuda()
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)
    for _ in range(STEPS):
        length = random.randint(LONGEST // 8, LONGEST)
        tokens = torch.randint(VOCABULARY, (BATCH, length), device="cuda")
        torch.nn.functional.cross_entropy(model(tokens).flatten(0, 1), tokens.flatten()).backward()
        optimizer.step()
        optimizer.zero_grad()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("snapshot", help="where to write the snapshot, such as job.pickle")
    parser.add_argument("--width", type=int, default=512)
    parser.add_argument("--layers", type=int, default=6)
    arguments = parser.parse_args()

    torch.cuda.memory._record_memory_history()
    try:
        train(arguments.width, arguments.layers)
    finally:
        torch.cuda.memory._dump_snapshot(arguments.snapshot)
    print(f"{torch.cuda.max_memory_reserved() / 2**20:.0f} MiB reserved")


if __name__ == "__main__":
    main()
