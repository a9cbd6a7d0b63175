"""The engine's benchmarks in eager PyTorch: float32 without TF32, fused Adam, channels-last."""

import sys
import time

import numpy as np
import torch
import torch.nn.functional as F

torch.backends.cudnn.allow_tf32 = False
torch.backends.cudnn.benchmark = True
torch.backends.cuda.matmul.allow_tf32 = False


def run_script(text, device, parameters):
    def param(x):
        layout = torch.channels_last if x.ndim == 4 else torch.contiguous_format
        parameters.append(x.contiguous(memory_format=layout).requires_grad_())
        return parameters[-1]

    names = {name: getattr(home, name) for home in (torch, F) for name in dir(home)}
    for builtin in ("range", "int", "float", "len", "__builtins__"):
        names.pop(builtin, None)
    names.update(param=param, grad=torch.autograd.grad)
    with torch.device(device):
        exec(text, names)
    return names


def best_time(work, device, seconds):
    def timed(count):
        start = time.perf_counter()
        for _ in range(count):
            work()
        if device == "cuda":
            torch.cuda.synchronize()
        return time.perf_counter() - start

    count = 1
    timed(3)
    while timed(count) < seconds:
        count *= 2
    return min(timed(count) for _ in range(4)) / count


def time_expression(setup, expression, device):
    return best_time(
        run_script(f"{setup}\ntimed = lambda: {expression}", device, [])["timed"], device, 0.1
    )


def make_step(model, x, y, batch, device):
    parameters = []
    names = run_script(model, device, parameters)
    optimizer = torch.optim.Adam(parameters, fused=True)
    rows = torch.randperm(len(x), device=device)[:batch]

    def step():
        optimizer.zero_grad()
        names["loss"](names["forward"](x[rows]), y[rows]).backward()
        optimizer.step()

    return step


def time_step(model, data, batch, device):
    names = run_script(data, device, [])
    return best_time(make_step(model, names["x"], names["y"], batch, device), device, 0.5)


def train(model, path, batch, steps):
    """A process of its own runs this, so that its peak memory can be read."""
    with np.load(path) as data:
        x, y = (torch.from_numpy(data[name]) for name in "xy")
    step = make_step(model, x, y, int(batch), "cpu")
    for _ in range(int(steps)):
        step()


if __name__ == "__main__":
    train(*sys.argv[1:])
