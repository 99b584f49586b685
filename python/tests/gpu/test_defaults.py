"""What `copy_` and `to` get right without being asked: gradients, memory, overlap, order."""

import os
import subprocess
import sys
from collections import OrderedDict, namedtuple

import pytest

import gpucopy
from tensors import keep_busy, same, torch

MIB = 1 << 20


def test_a_backward_pass_notices_that_a_saved_tensor_was_written():
    weights = torch.ones(2, device="cuda", requires_grad=True)
    for write in (
        lambda x: gpucopy.copy(x, torch.zeros(2)),
        lambda x: gpucopy.copy_rows(x, [0], torch.zeros(2), [1]),
        lambda x: gpucopy.copy([x, *torch.empty(300, 2)], list(torch.zeros(301, 2))),
    ):
        x = torch.full((2,), 2.0, device="cuda")
        loss = (weights * x).sum()
        write(x)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()


def test_no_gradient_is_lost():
    weights, out = torch.ones(2, device="cuda", requires_grad=True), torch.zeros(2)
    with pytest.raises(ValueError, match="src requires grad"):
        gpucopy.copy(out, weights * 3)
    with pytest.raises(ValueError, match="dst was computed with autograd"):
        gpucopy.copy(weights * 3, out)
    with torch.autograd.forward_ad.dual_level(), pytest.raises(ValueError, match="tangent"):
        gpucopy.copy(out, torch.autograd.forward_ad.make_dual(torch.ones(2), torch.ones(2)))
    gpucopy.copy(weights, torch.full((2,), 5.0))
    with torch.no_grad():
        gpucopy.copy(out, weights)
    assert out.tolist() == [5, 5]
    with torch.inference_mode():
        gpucopy.copy(torch.empty(2), weights)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_view_of_a_freed_storage(device):
    whole = torch.ones(1000, device=device)
    view = whole[100:110]
    whole.untyped_storage().resize_(0)
    for pair in ((view, torch.ones(10)), (torch.ones(10, device="cuda"), view)):
        with pytest.raises(TypeError, match="storage that has been freed"):
            gpucopy.copy(*pair)


def test_a_jax_array_is_only_read():
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    values, back = pytest.importorskip("jax.numpy").arange(4.0), torch.zeros(4)
    with pytest.raises(ValueError, match="dst is read-only"):
        gpucopy.copy(values, back)
    gpucopy.copy(back, values)
    assert back.tolist() == [0, 1, 2, 3]


def test_a_pinned_source_may_be_resized_at_once():
    dst, src = torch.zeros(MIB, device="cuda"), torch.ones(MIB, pin_memory=True)
    keep_busy(30)
    gpucopy.copy(dst, src, non_blocking=True)
    src.untyped_storage().resize_(0)
    torch.zeros(MIB, pin_memory=True)  # takes the memory that was freed
    assert dst.all()


@pytest.mark.parametrize("source", ["pinned", "device"])
def test_a_loop_that_runs_ahead_holds_what_pytorchs_does(source):
    src = torch.ones(8 * MIB, pin_memory=True) if source == "pinned" else torch.ones(8 * MIB).cuda()

    def peak(copy):
        torch.cuda.synchronize()
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
        keep_busy(30)
        for _ in range(20):
            batch = torch.empty(8 * MIB, device="cuda")
            copy(batch, src, non_blocking=True)
        return torch.cuda.max_memory_reserved()

    assert peak(gpucopy.copy) == peak(torch.Tensor.copy_)


def test_a_graph_holds_what_pytorchs_does():
    x, host = torch.ones(8 * MIB, device="cuda"), torch.zeros(8 * MIB, pin_memory=True)

    def reserved(copy):
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            before = torch.cuda.memory_reserved()
            for _ in range(10):
                copy(host, x * 2, non_blocking=True)
        graph.replay()
        torch.cuda.synchronize()
        return torch.cuda.memory_reserved() - before

    ours = reserved(gpucopy.copy)
    assert host.eq(2).all()
    assert ours <= reserved(torch.Tensor.copy_)


@pytest.mark.parametrize("given", [False, True])
def test_a_tensor_may_be_dropped_while_another_stream_copies_it(given):
    host, side = torch.zeros(MIB, pin_memory=True), torch.cuda.Stream()
    gpucopy.copy(host, torch.zeros(MIB, device="cuda"))
    x = torch.ones(MIB, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        keep_busy(50)
    with torch.cuda.stream(None if given else side):
        gpucopy.copy(host, x, stream=side if given else None, non_blocking=True)
    del x
    others = [torch.full((MIB,), 7.0, device="cuda") for _ in range(4)]
    torch.cuda.synchronize()
    assert host.eq(1).all(), len(others)


ALLOCATOR_SCRIPT = """
import torch, gpucopy
x, host = torch.ones(12 << 20, device="cuda"), torch.zeros(12 << 20, pin_memory=True)
gpucopy.copy(torch.empty_like(x), x)
gpucopy.copy(list(host.view(512, -1)), list(x.view(512, -1).flip(0)))
assert host.eq(1).all()
pool, order = torch.arange(64.0, device="cuda"), torch.randperm(64, device="cuda")
for factor in (2, 3):
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        gpucopy.copy(host, x * factor)
        gpucopy.copy_rows(pool, None, pool, order)
    expected = pool[order]
    graph.replay()
    torch.cuda.synchronize()
    assert host.eq(factor).all() and torch.equal(pool, expected)
del graph
"""


@pytest.mark.parametrize(
    "setting", ["backend:native", "backend:cudaMallocAsync", "expandable_segments:True"]
)
def test_each_allocator(setting):
    variables = os.environ | {"PYTORCH_CUDA_ALLOC_CONF": setting}
    command = [sys.executable, "-c", ALLOCATOR_SCRIPT]
    result = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("pool_device", ["cpu", "cuda"])
@pytest.mark.parametrize("index_device", ["cpu", "cuda"])
def test_a_reorder_within_one_pool(pool_device, index_device):
    pool, order = torch.rand(4096, 2048, device=pool_device), torch.randperm(4096)
    expected = pool[order]
    gpucopy.copy_rows(pool, None, pool, order.to(index_device))
    assert same(pool, expected)


def test_a_repeated_row_on_the_gpu():
    dst, src = torch.zeros(2048, 64, device="cuda"), torch.rand(4096, 64).pin_memory()
    with pytest.raises(IndexError, match="row twice"):
        gpucopy.copy_rows(dst, torch.arange(4096, device="cuda") // 2, src, None)


def test_a_copy_within_the_host_follows_the_current_stream():
    ones, pinned, out = torch.ones(MIB).cuda(), torch.zeros(MIB).pin_memory(), torch.zeros(MIB)
    with torch.cuda.stream(torch.cuda.Stream()):
        keep_busy(50)
        pinned.copy_(ones, non_blocking=True)
        gpucopy.copy(out, pinned)
    assert out.all()


def test_a_given_stream_follows_the_current_one():
    x, out = torch.zeros(MIB, device="cuda"), torch.zeros(MIB)
    keep_busy(50)
    x.fill_(5)
    gpucopy.copy(out, x, stream=torch.cuda.Stream())
    assert out.eq(5).all()


def test_a_snapshot_of_adam_is_queued():
    model = torch.nn.Linear(64, 64, device="cuda")
    adam = torch.optim.Adam(model.parameters())
    model(torch.rand(64, device="cuda")).sum().backward()
    adam.step()
    state = adam.state_dict()
    snapshot = {
        "state": {
            key: {name: torch.zeros(x.shape, pin_memory=True) for name, x in values.items()}
            for key, values in state["state"].items()
        },
        "param_groups": state["param_groups"],
    }
    gpucopy.copy(snapshot, state)
    adam.step()
    keep_busy(200)
    gpucopy.copy(snapshot, adam.state_dict(), non_blocking=True)
    assert not torch.cuda.current_stream().query()
    torch.cuda.synchronize()
    assert snapshot["state"][0]["step"] == 2
    assert same(snapshot["state"][0]["exp_avg"], adam.state[model.weight]["exp_avg"])


def test_tied_weights_from_safetensors(tmp_path):
    files = pytest.importorskip("safetensors.torch")

    def tied(device):
        model = torch.nn.Sequential(torch.nn.Embedding(99, 8), torch.nn.Linear(8, 99)).to(device)
        model[1].weight = model[0].weight
        return model

    saved, model = tied("cpu"), tied("cuda")
    files.save_model(saved, tmp_path / "model.safetensors")
    weights = files.load_file(tmp_path / "model.safetensors")
    state = model.state_dict()
    gpucopy.copy({name: state[name] for name in weights}, weights)
    assert all(same(state[name], tensor) for name, tensor in saved.state_dict().items())


@pytest.mark.parametrize("non_blocking", [False, True])
@pytest.mark.parametrize(("start", "end"), [("cpu", "cuda"), ("cuda", "cpu"), ("cuda", "cuda:0")])
def test_to_equals_a_loop_of_to(start, end, non_blocking):
    cube = torch.rand(6, 6, 6, 6, device=start)
    tensors = [
        *(cube, cube[0, 0, 0, 0], cube[:0], cube[::2, ::2, ::2, ::2], cube[0, 0, :1].expand(3, 6)),
        *(cube.to(memory_format=torch.channels_last), cube.permute(3, 1, 0, 2), cube > 0.5),
        *(cube.bfloat16(), cube.cfloat().conj(), cube.to_sparse(), cube.clone().requires_grad_()),
        *(cube.cfloat().conj().imag, torch.nn.Parameter(cube), cube[:, 1:, 1:]),
    ]
    pair = namedtuple("pair", "left right")
    tree = OrderedDict(all=tensors, pair=pair(cube, (1, "text", None)))
    tree._metadata = "kept"
    moved = gpucopy.to(tree, end, non_blocking=non_blocking)
    torch.cuda.synchronize()

    assert (type(moved), moved._metadata, tree["all"][0].device.type) == (type(tree), "kept", start)
    assert moved["pair"].left is moved["all"][0]
    assert moved["pair"].right == (1, "text", None)
    for ours, tensor in zip(moved["all"], tensors, strict=True):
        theirs = tensor.to(end)
        assert (ours is tensor) == (theirs is tensor)
        torch.testing.assert_close(ours, theirs, rtol=0, atol=0, check_stride=True)
        assert ours.requires_grad == theirs.requires_grad
