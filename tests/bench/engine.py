#!/usr/bin/env python3
"""Checks a device against the CPU, then times kernels and training steps, and weighs their memory.

PyTorch is timed beside it if this Python has it. No display is needed.
"""

import argparse
import importlib.util
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
SQUARES = "a, b = rand({n}, {n}) - 0.5, rand({n}, {n}) - 0.5"
VECTORS = "a, b = rand({n}, {n} * 4), rand({n}, {n} * 4)"
LAYER = """x, k = param(rand(128, 32, 14, 14) - 0.5), param(rand(64, 32, 3, 3) - 0.5)
y = conv2d(x, k, padding=1)
g = y.detach() * 0.5"""

# Name, set-up, expression, then operations and bytes moved as functions of the size n.
KERNELS = [
    ("product", SQUARES, "a @ b", lambda n: 2 * n**3, None),
    ("product, b transposed", SQUARES, "a @ b.T", lambda n: 2 * n**3, None),
    ("convolution", LAYER, "conv2d(y, k.transpose(0, 1), padding=1)", lambda n: 924844032, None),
    ("convolution gradients", LAYER, "grad(y, (x, k), g, True)[1]", lambda n: 1849688064, None),
    ("copy", VECTORS, "a.clone()", None, lambda n: 32 * n**2),
    ("add", VECTORS, "a + b", None, lambda n: 48 * n**2),
    ("gelu", VECTORS, "gelu(a)", None, lambda n: 32 * n**2),
    ("sum", VECTORS, "a.sum()", None, lambda n: 16 * n**2),
    ("sum of columns", VECTORS, "a.sum(0)", None, lambda n: 16 * n**2),
    ("softmax", VECTORS, "softmax(a.view(-1, 256), 1)", None, lambda n: 32 * n**2),
]
IMAGES = "x, y = randint(0, 256, (60000, 28, 28)).byte(), randint(0, 10, (60000,)).byte()"
TEXT = "x = randint(0, 256, (2048, 128)).byte()\ny = x.roll(1, 1)"
# Name, data, batch, and the steps of the shorter run whose memory is measured.
MODELS = [
    ("mlp", IMAGES, 128, 1000),
    ("cnn", IMAGES, 128, 50),
    ("strided", IMAGES, 128, 50),
    ("transformer", TEXT, 32, 10),
]


def run(*command, **environment):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=os.environ | environment
    )
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout.strip()


def check_kernel(cli, device, setup, expression, folder):
    """Uniform random numbers are the same on every device, so the results can be compared."""

    def result(name, where, **environment):
        path = folder / f"{name}.npy"
        run(
            cli,
            "eval",
            "--device",
            where,
            "-e",
            f"{setup}\nsave('{path}', {expression})",
            **environment,
        )
        return path

    want, got = result("cpu", "cpu"), result("got", device)
    strict = result("strict", device, TENSORSCOPE_VULKAN="barriers")
    error = float(
        run(
            cli,
            "eval",
            "--device",
            "cpu",
            "-e",
            "((a - b).abs().max() / a.abs().max()).item()",
            f"a={want}",
            f"b={got}",
        )
    )
    if not error < 1e-4 or got.read_bytes() != strict.read_bytes():
        sys.exit(f"{expression}: off by {error:g}, or changed by a barrier before every dispatch")


def training_command(cli, device, name, batch, folder):
    data = ["--x", f"{folder}/data.npz:x", "--y", f"{folder}/data.npz:y", "--batch", batch]
    return [cli, "train", HERE / "models" / f"{name}.tscript", *data, "--device", device]


def find_peak_memory(*command):
    """In MB. The figure of wait4 would start from this process's own."""
    peak = 0
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as child:
        while child.poll() is None:
            if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text()):
                peak = int(found[1]) * 1024 / 1e6
            time.sleep(0.005)
    if child.returncode:
        sys.exit(f"{command[0]} failed")
    return peak


def report_memory(name, command, steps, peer_command):
    short, long = (find_peak_memory(*command, "--steps", count) for count in (steps, 10 * steps))
    peer = f"PyTorch {find_peak_memory(*peer_command, steps):.0f} MB" if peer_command else ""
    print(f"{name:24}{short:6.0f} MB in {steps} steps, {long:.0f} MB in {10 * steps}   {peer}")


def time_training(cli, device, name, batch, folder):
    """A long run less a short one, so that starting up cancels."""

    def train(steps, log="log", where=device, **environment):
        start = time.perf_counter()
        command = training_command(cli, where, name, batch, folder)
        run(*command, "--steps", steps, "--log", folder / f"{log}.csv", **environment)
        return time.perf_counter() - start

    def losses(log):
        return [float(row.split(",")[1]) for row in (folder / f"{log}.csv").read_text().split()[1:]]

    steps = 8
    train(steps)
    if device != "cpu":
        train(steps, "cpu", "cpu")
        train(steps, "strict", TENSORSCOPE_VULKAN="barriers")
        if losses("log") != losses("strict") or any(
            abs(a - b) > 2e-3 * b for a, b in zip(losses("log"), losses("cpu"), strict=True)
        ):
            sys.exit(
                f"{name}: the losses differ from the CPU's, or with a barrier before every dispatch"
            )
    short = min(train(8) for _ in range(2))
    while (long := train(8 + steps)) < short + 2:
        steps *= int(min(2.5 / max(long - short, 0.01), 8)) + 1
    return (min(long, train(8 + steps)) - short) / steps


def report(name, ours, theirs, operations=None, size=None):
    rate = (
        f"{operations / ours / 1e9:.0f} GFLOP/s"
        if operations
        else f"{size / ours / 1e9:.0f} GB/s"
        if size
        else ""
    )
    peer = f"PyTorch {theirs * 1e3:9.3f} ms {theirs / ours:5.2f}x" if theirs else ""
    print(f"{name:24}{ours * 1e3:9.3f} ms {rate:>15}   {peer}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the rows that match")
    parser.add_argument("--device", default="cpu")
    parser.add_argument(
        "--programs",
        type=Path,
        default=HERE.parents[1] / "build",
        help="a folder that holds the built programs, at any depth",
    )
    args = parser.parse_args()
    cli, timer = (
        next(args.programs.rglob(name)) for name in ("tensorscope-cli", "bench-time-script")
    )
    n, twin = (2048, "cpu") if args.device == "cpu" else (4096, "cuda")
    peer = importlib.import_module("engine_peer") if importlib.util.find_spec("torch") else None
    if peer and twin == "cuda" and not peer.torch.cuda.is_available():
        peer = None
    print(
        run(cli, "eval", "--device", args.device, "-e", "device_info().description"),
        f"and PyTorch {peer.torch.__version__}" if peer else "",
    )

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, template, expression, operations, size in KERNELS:
            if not re.search(args.pattern, name):
                continue
            setup = template.format(n=n)
            if args.device != "cpu":
                check_kernel(cli, args.device, template.format(n=2048), expression, folder)
            ours = float(run(timer, args.device, setup, expression))
            theirs = peer and peer.time_expression(setup, expression, twin)
            report(name, ours, theirs, operations and operations(n), size and size(n))
        for name, data, batch, steps in MODELS:
            timed, weighed = (
                re.search(args.pattern, f"{name} {row}") for row in ("step", "memory")
            )
            model = (HERE / "models" / f"{name}.tscript").read_text()
            if timed or weighed:
                saving = f"{data}\nsave('{folder}/data.npz', x=x, y=y)"
                run(cli, "eval", "--device", "cpu", "-e", saving)
            if timed:
                ours = time_training(cli, args.device, name, batch, folder)
                report(f"{name} step", ours, peer and peer.time_step(model, data, batch, twin))
            if weighed and args.device == "cpu":
                theirs = peer and [sys.executable, peer.__file__, model, folder / "data.npz", batch]
                command = training_command(cli, "cpu", name, batch, folder)
                report_memory(f"{name} memory", command, steps, theirs)


if __name__ == "__main__":
    main()
