"""Trains an exported model by the command line, and holds the result to PyTorch's."""

import copy
import csv
import os
import subprocess

import numpy as np
import tensorscope
import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import nn

BATCH, SAMPLES, RATE = 5, 8, 1e-3  # the second batch is short


def cli(*arguments, status=0):
    result = subprocess.run(
        [os.environ["TENSORSCOPE_CLI"], *map(str, arguments)], capture_output=True, text=True
    )
    assert result.returncode == status, result.stderr
    return result


def take(x, rows):
    return {name: value[rows] for name, value in x.items()} if isinstance(x, dict) else x[rows]


def run_model(model, x):
    return model(**x) if isinstance(x, dict) else model(x)


def write_data(folder, x, y, validate=False):
    """Returns the flags that name it."""
    path = folder / "data.npz"
    np.savez(path, y=y, **(x if isinstance(x, dict) else {"x": x}))
    sources = [f"{name}={path}:{name}" for name in x] if isinstance(x, dict) else [f"{path}:x"]
    flags = [*(f"x={source}" for source in sources), f"y={path}:y"]
    return [f"--{prefix}{flag}" for prefix in ["", "test-"][: 1 + validate] for flag in flags]


def read_log(path, column="loss"):
    with open(path) as file:
        return [float(row[column]) for row in csv.DictReader(file) if row[column]]


def train_in_pytorch(model, x, y, loss_fn, batches, dtype):
    """Returns the losses of the steps and then of validation, and the trained model."""
    model, loss_fn = copy.deepcopy(model).to(dtype), copy.deepcopy(loss_fn)
    loss_fn = loss_fn.to(dtype) if isinstance(loss_fn, torch.nn.Module) else loss_fn
    x, y = torch.utils._pytree.tree_map(
        lambda t: t.to(dtype) if t.is_floating_point() else t, (x, y)
    )
    optimizer, losses = torch.optim.SGD(model.parameters(), RATE), []
    for rows in batches:
        optimizer.zero_grad()
        loss = loss_fn(run_model(model, take(x, rows)), y[rows])
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    trained = {key: tensor.clone() for key, tensor in model.state_dict().items()}
    model.eval()
    with torch.no_grad():
        each = [loss_fn(run_model(model, take(x, rows)), y[rows]).item() for rows in batches]
    return np.array(
        [*losses, np.average(each, weights=[len(y[rows]) for rows in batches])]
    ), trained


def distance(a, b, keys):
    return sum(float((a[key].double() - b[key].double()).square().sum()) for key in keys) ** 0.5


def check_model(folder, model, x, y, loss_fn, devices=("cpu",), tolerance=1e-4):
    """Two steps and a validation, within ten times the error of PyTorch's own float32."""
    start = copy.deepcopy(model.state_dict())
    script = tensorscope.export(
        model, take(x, slice(BATCH)), y[:BATCH], loss_fn, folder / "m.tscript"
    )
    assert distance(start, model.state_dict(), start) == 0, "export changed the model"
    is_fixed = "\ntraced_batch_size" in script.read_text()
    batches = [slice(BATCH), slice(BATCH) if is_fixed else slice(BATCH, None)]
    rough_losses, rough = train_in_pytorch(
        model, x, y, loss_fn, batches, next(model.parameters()).dtype
    )
    try:
        want, exact = train_in_pytorch(model, x, y, loss_fn, batches, torch.float64)
    except RuntimeError:  # it has float32 written into it
        want, exact = rough_losses, rough
    trained = {name for name, _ in model.named_parameters(remove_duplicate=False)}

    for device in devices:
        cli(
            *("train", script, *write_data(folder, x, y, validate=True), "--no-shuffle"),
            *("--batch", BATCH, "--steps", 2, "--optimizer", "sgd", "--lr", RATE),
            *("--device", device, "--no-fallback", "--log", folder / "log.csv"),
            *("--save-weights", folder / "end.safetensors"),
        )
        got = read_log(folder / "log.csv") + read_log(folder / "log.csv", "test_loss")
        np.testing.assert_allclose(
            got, want, tolerance, tolerance / 100 + 10 * abs(rough_losses - want).max()
        )
        ours = load_file(folder / "end.safetensors")
        assert {key: (t.shape, t.dtype) for key, t in ours.items()} == {
            key: (t.shape, t.dtype) for key, t in start.items()
        }
        for keys in (trained & set(start), set(start) - trained):
            allowed = 0.01 * distance(start, exact, keys) + 10 * distance(rough, exact, keys)
            assert distance(ours, exact, keys) <= allowed, f"the weights differ on {device}"
    return script.read_text()


class Net(nn.Module):
    """A module from a function, with named parts."""

    def __init__(self, function, **parts):
        super().__init__()
        self.function = function
        for name, part in parts.items():
            if isinstance(part, torch.Tensor) and not isinstance(part, nn.Parameter):
                self.register_buffer(name, part, persistent=not name.startswith("unsaved"))
            else:
                setattr(self, name, part)

    def forward(self, x):
        return self.function(self, x)


def regress(folder, model, shape=(4,), devices=("cpu",), loss=F.mse_loss):
    x = torch.randn(SAMPLES, *shape)
    return check_model(folder, model, x, torch.randn(SAMPLES, 4), loss, devices)
