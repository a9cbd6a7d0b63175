"""Times a training step of full-size networks, as tensorscope.export writes them, beside PyTorch.

It needs torchvision and transformers. With --device vulkan, PyTorch runs on CUDA.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
import torch.nn.functional as F
from engine_peer import best_time

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / path) for path in ("python", "tests/python")]
import tensorscope  # noqa: E402
from comparing import write_data  # noqa: E402

PICTURES = "resnet18 mobilenet_v2 mobilenet_v3_large efficientnet_b0 regnet_y_400mf convnext_tiny"
TEXTS = {
    "gpt2": dict.fromkeys(("attn_pdrop", "embd_pdrop", "resid_pdrop"), 0),
    "llama": {
        **{"hidden_size": 512, "intermediate_size": 1408, "num_hidden_layers": 8},
        **{"num_attention_heads": 8, "num_key_value_heads": 2},
    },
}
SIZES = {"cpu": ((16, 3, 128, 128), (2, 128)), "cuda": ((64, 3, 224, 224), (8, 512))}
WARM_UP, SECONDS, RATE = 2, 4, 1e-4


def next_token(output, y):
    return F.cross_entropy(output.logits.flatten(0, 1), y.flatten())


def make(name, twin):
    torch.manual_seed(0)
    pictures, tokens = SIZES[twin]
    if name in TEXTS:
        import transformers as hf

        config = hf.AutoConfig.for_model(name, use_cache=False, **TEXTS[name])
        x = torch.randint(config.vocab_size, tokens)
        return hf.AutoModelForCausalLM.from_config(config), x, x.roll(-1, 1), next_token

    from torchvision.models import get_model

    x, y = torch.randn(pictures), torch.randint(10, pictures[:1])
    return get_model(name, num_classes=10), x, y, F.cross_entropy


def time_in_pytorch(name, twin):
    """Eager, in float32 without TF32, with fused Adam and channels-last pictures."""
    model, x, y, loss_fn = make(name, twin)
    layout = {"memory_format": torch.channels_last} if x.ndim == 4 else {}
    model, x, y = model.to(twin, **layout), x.to(twin, **layout), y.to(twin)
    optimizer = torch.optim.Adam(model.parameters(), RATE, fused=True)

    def step():
        optimizer.zero_grad()
        loss_fn(model(x), y).backward()
        optimizer.step()

    print(best_time(step, twin, SECONDS / 8))


def run(*command):
    """Returns its seconds, its peak memory in MB, and what it printed."""
    start = time.perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *map(str, command)], capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - start, int(done.stderr.split()[-1]) * 1024 / 1e6, done.stdout


def compare(name, device, twin, rounds, folder):
    model, x, y, loss_fn = make(name, twin)
    script = tensorscope.export(model, x, y, loss_fn, folder / "model.tscript")
    train = [os.environ.get("TENSORSCOPE_CLI", ROOT / "build/app/cli/tensorscope-cli"), "train"]
    train += [script, *write_data(folder, x, y), "--batch", len(x), "--lr", RATE]
    train += ["--device", device, "--no-fallback", "--steps"]
    rows = []
    for _ in range(rounds):
        _, their_memory, said = run(sys.executable, __file__, name, "--peer", twin)
        theirs = float(said)
        steps = max(round(SECONDS / theirs), 4)
        short, (long, memory, _) = run(*train, WARM_UP)[0], run(*train, WARM_UP + steps)
        ours = (long - short) / steps
        rows.append((ours * 1e3, theirs * 1e3, theirs / ours, memory, their_memory))
    form = "{:20}{:7.1f} ms, PyTorch {:7.1f} ms, {:.2f}x; host memory {:.0f} MB, PyTorch {:.0f} MB"
    print(form.format(name, *map(statistics.median, zip(*rows, strict=True))), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the networks that match")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peer", choices=SIZES, help="be the PyTorch side, for one network")
    args = parser.parse_args()
    if args.peer:
        return time_in_pytorch(args.pattern, args.peer)
    twin = "cpu" if args.device == "cpu" else "cuda"
    for name in [*PICTURES.split(), *TEXTS]:
        if re.search(args.pattern, name):
            with tempfile.TemporaryDirectory() as scratch:
                compare(name, args.device, twin, args.rounds, Path(scratch))


if __name__ == "__main__":
    main()
