"""Random model scripts that keep their weights and their state in every kind of place.

    python3 model_maker.py OUT.txt

writes one for each seed, with a line of dashes between them. A script's first line counts its
weights. They are its only matrices of up to four rows, and each starts with exactly 0.25 in its
first cell. Nothing is random in a script, so that PyTorch gives the same numbers. In the pieces
below, `@` makes a name unique and STEP is an early step.
"""

import random
import sys
from pathlib import Path

COUNT = 112
WEIGHTS = [
    "param(START)",
    "nn.Parameter(START)",
    "(START).requires_grad_()",
    "tensor((START).tolist(), requires_grad=True)",
    "param((START).T.contiguous().T)",
]

# The top level, the lines that open the piece's part of forward(), and the way to VALUE.
PLACES = [
    ("v@ = VALUE", "", "v@"),
    ("first@ = v@ = VALUE", "", "v@"),
    ("v@ = [1, (None, [VALUE])]", "", "v@[1][1][0]"),
    ("def make@():\n    v = VALUE\n    return lambda: v\nget@ = make@()", "", "get@()"),
    ("def get@(scale=1, v=VALUE):\n    return v", "", "get@()"),
    ("get@ = [(lambda v: lambda: v)(VALUE) for i in range(1)]", "", "get@[0]()"),
    (
        "def make@(box):\n    def get(n):\n        return get(n - 1) if n else box[0]\n"
        "    return get\nget@ = make@([VALUE])",
        "",
        "get@(2)",
    ),
    (
        "def make@():\n    v = VALUE\n    def middle():\n"
        "        return lambda: [v for i in (0,)][0]\n    return middle\nget@ = make@()",
        "",
        "get@()()",
    ),
    ("v@ = None", "global v@\nif v@ is None:\n    v@ = VALUE", "v@"),
    ("v@ = []", "if not v@:\n    v@.append(VALUE)", "v@[0]"),
    (
        "def get@(box=[]):\n    if not box:\n        box.append(VALUE)\n    return box[0]",
        "",
        "get@()",
    ),
    (
        "get@ = None\ndef make@(v):\n    def get(n=1):\n        return get(n - 1) if n else v\n"
        "    return get",
        "global get@\nif get@ is None:\n    get@ = make@(VALUE)",
        "get@()",
    ),
    (
        "a@ = b@ = None",
        "global a@, b@\nif a@ is None:\n    a@ = b@ = []\n    a@.append(VALUE)",
        "b@[0]",
    ),
    ("v@ = {'a': {'b': []}, 'a.b': VALUE, 1: [], '1': []}", "", "v@['a.b']"),
    ("v@ = {}", "if not v@:\n    v@[1, 'k'] = dict(v=VALUE)", "v@[1, 'k']['v']"),
    ("@@torch.no_grad()\ndef get@(*, v=VALUE):\n    return v", "", "get@()"),
    ("get@ = {0.5: VALUE}.get", "", "get@(0.5)"),
    ("get@ = None", "global get@\nif get@ is None:\n    get@ = dict(v=VALUE).get", "get@('v')"),
    ("get@ = (lambda **named: lambda: named['v'])(v=VALUE)", "", "get@()"),
]

# A value, and what forward() does with it, as IT.
USES = [
    ("WEIGHT", "h = h + tanh(h @@ IT)"),
    ("WEIGHT", "h = h + tanh(h @@ IT) @@ IT.T"),
    ("WEIGHT", "if n == STEP:\n    IT.requires_grad_(False)\nh = h + tanh(h @@ IT)"),
    ("WEIGHT", "IT.requires_grad = n % 3 != 0\nh = h + tanh(h @@ IT)"),
    ("WEIGHT", "if n % 2:\n    h = h + tanh(h @@ IT)"),
    (
        "[WEIGHT]",
        "IT[0] = param(IT[0].detach().clamp(-0.9, 0.9))\nh = h + tanh(h @@ IT[0])",
    ),
    (
        "[WEIGHT]",
        "h = h + tanh(h @@ IT[0])\nif n > 1:\n    IT[0] = IT[0].detach().clone().requires_grad_()",
    ),
    (
        "[None]",
        "if IT[0]:\n    h = h - IT[0][0].grad.sum(0)\nh = h + head[0]\n"
        "if training:\n    h.retain_grad()\n    IT[0] = (h,)",
    ),
    (
        "[WEIGHT]",
        "if n == STEP:\n    IT.insert(0, WEIGHT)\nfor w in IT:\n    h = h + tanh(h @@ w)",
    ),
    ("[WEIGHT, WEIGHT]", "IT.append(IT.pop(0))\nh = h + tanh(h @@ IT[0]) @@ IT[1]"),
    ("(lambda w: (w, w.T, w[1]))(WEIGHT)", "h = h + tanh(h @@ IT[1] + IT[2]) @@ IT[0]"),
    ("(lambda w: (w, w.detach()[2]))(WEIGHT)", "h = h + tanh(h @@ IT[0] + IT[1])"),
    (
        "{1: WEIGHT, '1': WEIGHT}",
        "k = next(iter(IT))\nIT[k] = IT.pop(k)\nfor w in IT.values():\n    h = h + tanh(h @@ w)",
    ),
    (
        "{'keys': {}.keys()}",
        "IT[n % 3] = h.detach().mean(0)\nIT[str(n % 3)] = h.detach().std(0)\nif n == STEP:\n"
        "    del IT[1]\nh = h + IT.get(1, 0) - IT.get('1', 0) + len(IT['keys']) * 0.1\n"
        "IT['keys'] = dict(IT).keys()",
    ),
    ("WEIGHT.matmul", "h = h + tanh(IT(h.T).T)"),
    ("zeros(4)", "IT.mul_(0.5).add_(h.detach().mean(0))\nh = h - IT.clone() * 0.3"),
    ("zeros(4).add_", "h = h + IT(0.01).clone()"),
    ("(lambda t: [t, t])(zeros(4))", "IT[0].add_(0.02)\nh = h + IT[1].clone()"),
    (
        "(lambda t: [t[1::2], t[2:6]])(zeros(8))",
        "IT[0].add_(h.detach().mean(0) * 0.1)\nh = h + IT[1].clone()",
    ),
    (
        "[zeros(4), None]",
        "if n % STEP == 1:\n    IT[1] = IT[0] = h.detach().mean(0)\n"
        "IT[0] *= 0.9\nh = h + IT[1].clone()",
    ),
    (
        "[zeros(1, 2, 1, 2), zeros(4)]",
        "IT[0] *= 0.5\nh = h + IT[1].clone()\nif n % 3 == 1:\n"
        "    IT[0] = conv2d(h[0].detach().view(1, 2, 1, 2), eye(2).view(2, 2, 1, 1))\n"
        "    IT[1] = IT[0].view(4)",
    ),
    ("[zeros(4)]", "IT[0] = 0.8 * IT[0] + 0.2 * h.mean(0)\nh = h - IT[0].detach()"),
    (
        "[]",
        "IT.extend([(i, h.mean(0) * i) for i in range(20)])\nif n == STEP:\n"
        "    IT[3] = 0, h.sum(0)\nh = h + (IT[3][1] + IT[-2][1]).detach() * 0.01",
    ),
    (
        "[full((4,), i / 40) for i in range(40)]",
        "if n == STEP:\n    IT[9].requires_grad_()\nif n % 4 == 0:\n"
        "    IT[n].add_(h.mean(0))\nh = h + IT[9] + IT[4].detach().clone()",
    ),
    ("[0, 1.0]", "IT[0] += 1\nIT[1] *= 0.97\nh = h * IT[1] + IT[0] * 0.01"),
    ("[tanh, sin, lambda t: t * 0.9]", "IT.append(IT.pop(0))\nh = IT[0](h)"),
    (
        "[lambda t: t]",
        "IT[0] = (lambda m: lambda t, k=n * 0.01: t - m * k)(IT[0](h).detach().mean(0))\n"
        "h = IT[0](h)",
    ),
    (
        "[zeros(4, 2).max(1), float32, range(2)]",
        "h = h + IT[0].values.to(IT[1]) * 0.1 * len(IT[2])\n"
        "IT[:] = h.detach().max(0), float32, range(n % 3)",
    ),
]


def indent(lines):
    return "".join(f"    {line}\n" for line in lines.splitlines())


def make_model(seed):
    chance = random.Random(seed)
    top, functions, calls = "head = WEIGHT[:3].detach().clone().requires_grad_()\n", "", ""
    for number in range(chance.randint(2, 4)):
        # The first piece goes through all the uses in turn, so that few seeds leave none out.
        value, use = chance.choice(USES) if number else USES[seed % len(USES)]
        setup, opening, way = chance.choice(PLACES)
        body = f"{opening}\n{use.replace('IT', way)}\nreturn h".strip()
        piece = f"{setup}\ndef piece@(h):\n{indent(body)}".replace("VALUE", value)
        piece = piece.replace("@@", "\0").replace("@", str(number)).replace("\0", "@")
        functions += piece.replace("STEP", str(chance.randint(2, 6)))
        calls += f"    h = piece{number}(h)\n"

    text = (
        f"{top}n = 0\n{functions}def forward(x):\n    global n\n    n += 1\n    h = x\n{calls}"
        "    return linear(h, head)\ndef loss(output, y):\n    return cross_entropy(output, y)\n"
    )
    count = text.count("WEIGHT")
    for _ in range(count):
        start = f"cos(arange(16.0) * {chance.randint(1, 99)}).reshape(4, 4) * 0.25"
        text = text.replace("WEIGHT", chance.choice(WEIGHTS).replace("START", start), 1)
    return f"# {count} weights\nimport torch.nn as nn\n{text}"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text("---\n".join(make_model(seed) for seed in range(COUNT)))
