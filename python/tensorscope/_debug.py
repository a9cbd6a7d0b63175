"""From a model in a running script to its first step in the window."""

import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn, optim

from . import _app
from ._arrays import write_npz
from ._export import Moments, write_model
from ._export.example import Example, Loss, make_example
from ._messages import Error, give_notices

MOST_PROJECTS = 4
MOMENTS = ("exp_avg", "exp_avg_sq", "step", "momentum_buffer")

# Settings that the engine has no flag for, with the value that it uses.
FIXED = {"eps": 1e-8, "amsgrad": False, "maximize": False, "nesterov": False, "dampening": 0}


def _describe_group(kind: str, group: dict[str, Any]) -> dict[str, float]:
    settings = {"lr": group["lr"], "weight-decay": group.get("weight_decay", 0)}
    if kind == "sgd":
        settings["momentum"] = group["momentum"]
    else:
        settings["beta1"], settings["beta2"] = group["betas"]
    return {flag: float(value) for flag, value in settings.items()}


def _take_settings(optimizer: optim.Optimizer, notices: list[str]) -> dict[str, object] | None:
    """The flags of `train`; None if the engine has no such optimiser."""
    kinds = {optim.SGD: "sgd", optim.Adam: "adam", optim.AdamW: "adamw"}
    groups = optimizer.param_groups
    group = max(groups, key=lambda each: sum(p.numel() for p in each["params"]))
    kind = "adamw" if group.get("decoupled_weight_decay") else kinds.get(type(optimizer))
    if type(optimizer) not in kinds or kind is None:
        notices.append(f"there is no {type(optimizer).__name__} here, so Adam starts afresh")
        return None

    settings = _describe_group(kind, group)
    for flag, value in settings.items():
        if any(_describe_group(kind, other)[flag] != value for other in groups):
            notices.append(
                f"the optimiser's groups differ in {flag}; all get the largest's, {value}"
            )
    for key, value in FIXED.items():
        if any(other.get(key, value) != value for other in groups):
            notices.append(f"the optimiser's {key} is not taken along; here it is {value}")
    if "initial_lr" in group:
        notices.append(f"the schedule is not taken along; the rate stays at {settings['lr']:g}")
    return {"optimizer": kind, **settings}


def _take_moments(optimizer: optim.Optimizer, kinds: tuple[str, ...]) -> Moments:
    return {
        parameter: {
            kind: torch.as_tensor(value)
            for kind, value in optimizer.state.get(parameter, {}).items()
            if kind in kinds and value is not None
        }
        for group in optimizer.param_groups
        for parameter in group["params"]
    }


def _write_data(example: Example, path: Path) -> list[str]:
    """Returns the flags that name it."""
    y = torch.zeros(example.batch_size) if example.target is None else example.target
    target = "y" if "y" not in example.inputs else "y_2"
    write_npz(path, example.inputs | {target: y})
    is_named = list(example.inputs) != ["x"]
    flags = [f"--x={f'{name}=' * is_named}{path}:{name}" for name in example.inputs]
    return [*flags, f"--y={path}:{target}"]


def debug(
    model: nn.Module,
    x: Any,
    y: Tensor | None,
    loss_fn: Loss,
    optimizer: optim.Optimizer | None = None,
) -> Path:
    """Open the model's next step on this batch in the window, and return the project's file.

    The arguments are those of `export`. The optimiser's settings and moments go along.
    """
    cli = _app.find_command(_app.CLI)
    if cli is None:
        raise Error("Tensorscope is not installed: neither tensorscope-cli nor its Flatpak is here")
    notices = list[str]()
    example = make_example(model, x, y, loss_fn, notices)
    settings = _take_settings(optimizer, notices) if optimizer else None
    moments = _take_moments(optimizer, MOMENTS if settings else ()) if optimizer else None

    stamp = time.strftime("%Y-%m-%d-%H%M%S-")
    folder = Path(tempfile.mkdtemp(prefix=stamp, dir=_app.get_folder("debugged")))
    _app.keep_newest(folder.parent, MOST_PROJECTS)
    script, project = folder / "model.tscript", folder / f"{type(example.model).__name__}.tscope"
    write_model(example, script, notices, moments)

    flags = {"project": project, "run": "pytorch", "steps": 0, "batch": example.batch_size}
    command = [
        *cli,
        "train",
        str(script),
        *_write_data(example, folder / "batch.npz"),
        "--no-shuffle",
    ]
    command += [f"--{flag}={value}" for flag, value in (flags | (settings or {})).items()]
    result = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    give_notices(notices)
    if result.returncode:
        raise Error(result.stderr.strip())
    give_notices(result.stderr.splitlines())
    _app.open_in_window([project])
    return project
