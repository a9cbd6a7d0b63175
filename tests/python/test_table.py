"""The table's rules that translate arguments, each in PyTorch's value and gradient."""

import json
import re

import pytest
import torch
import torch.nn.functional as F
from comparing import SAMPLES, check_model, cli
from tensorscope._export import rules, table
from torch import nn

INDEX = torch.tensor([2, 0, 2])


def positive(x):
    return x @ x.mT / 6 + torch.eye(6)


def spectrum(x, **options):
    window = torch.hann_window(8) + torch.hamming_window(8, periodic=False)
    return torch.stft(x.flatten(1), 8, 4, window=window, return_complex=True, **options).abs()


# Each takes x of the shape (batch, 4, 6, 6).
FAMILIES = {
    "arithmetic": [
        lambda x: torch.add(x, x.sin(), alpha=2) - 2**x + (1 - x) / (-x).exp(),
        lambda x: torch.div(x * 9, 2, rounding_mode="floor") + x % 0.3 + 1 / (x * x + 1),
        lambda x: torch.where(~(x > 0) & (x > -1), x, -1.0) + torch.max(x, x.flip(1)),
        lambda x: (x > 0).long().add_(1).float() * x.clamp(min=float("-inf"), max=1),
        lambda x: F.logsigmoid(x) + F.elu(x, 0.5) + F.gelu(x, approximate="tanh") + F.hardtanh(x),
    ],
    "helpers": [
        lambda x: x.asinh() + (x * x + 2).acosh() + x.copysign(x.flip(1)),
        lambda x: x.fmax(x.flip(1)) * x.fmin(x.flip(2)).erfc(),
        lambda x: F.embedding_bag(x[:, 0, 0].argsort(1)[:, :3], x.mean((0, 1))),
        lambda x: 0.5 * x * (1 + torch.tanh((2 / torch.pi) ** 0.5 * (x + 0.044715 * x**3))),
    ],
    "reductions": [
        lambda x: x.mean((2, 3), keepdim=True) + x.var(1, correction=0)[:, None] + x.std(),
        lambda x: x.max(-1).values + x.topk(2, 2)[0].sum(2) + x.norm(dim=-1) + x.cumsum(1)[..., 0],
        lambda x: F.normalize(x, dim=1) + x.softmax(1) + x.logsumexp(1, True),
        lambda x: torch.einsum("bcij,bdij->bcd", x, x.tanh()),
    ],
    "shapes": [
        lambda x: x[:, 1:, ::2, -3:-1].permute(0, 3, 1, 2).repeat(1, 2, 1, 1),
        lambda x: x[:, INDEX, :, INDEX].transpose(0, 1) + x[..., 2, :].index_select(1, INDEX),
        lambda x: x.split([1, 3], 1)[1] * x.chunk(4, 1)[3] + x.roll((1, 2), (2, 3))[:, 1:],
        lambda x: F.pad(x, (1, 2, 0, 1), "reflect") + F.pad(x, (2, 1, 1, 0), value=0.5),
        lambda x: F.pad(x, (2, -1, -2, 1), "circular"),
        lambda x: F.fold(F.unfold(x, 3, padding=1), (6, 6), 3, padding=1),
        lambda x: x.index_put((torch.arange(len(x))[:, None], INDEX), x[:, :3], accumulate=True),
        lambda x: x[x > 0.5].sum() + x.new_full((len(x), 2), 3.0) + torch.arange(2),
    ],
    "windows": [
        lambda x: F.conv_transpose2d(x, torch.ones(4, 1, 3, 2), None, 2, (1, 0), (1, 0), groups=2),
        lambda x: F.conv2d(x, torch.ones(2, 4, 3, 3), padding="same", dilation=2),
        lambda x: F.avg_pool2d(x, 3, 2, 1, True, False) + F.adaptive_max_pool2d(x, 4),
        lambda x: F.max_unpool2d(*F.max_pool2d(x, 2, return_indices=True), 2),
        lambda x: F.interpolate(x, scale_factor=1.5) + F.interpolate(x, (9, 9), mode="bicubic"),
        lambda x: F.interpolate(x, (4, 8), mode="bilinear", align_corners=True),
        lambda x: F.grid_sample(
            x, x[:, :, :, :2].tanh(), padding_mode="border", align_corners=False
        ),
    ],
    "norms and losses": [
        lambda x: F.group_norm(x, 2, eps=0.1) + F.instance_norm(x) + F.rms_norm(x, (6,), eps=1e-6),
        lambda x: F.layer_norm(x, (6, 6), None, torch.ones(6, 6)),
        lambda x: F.scaled_dot_product_attention(
            x, x[:, :2], x[:, 2:], is_causal=True, enable_gqa=True
        ),
        lambda x: F.nll_loss(x.log_softmax(1), x.argmax(1), ignore_index=1, reduction="none"),
        lambda x: F.binary_cross_entropy_with_logits(
            x, x.flip(1).sigmoid(), pos_weight=torch.ones(6)
        ),
        lambda x: F.huber_loss(x, x.flip(1), "sum", 0.5) + F.smooth_l1_loss(x, x.flip(2), beta=0.3),
    ],
    "linear algebra": [
        lambda x: positive(x).inverse() + (x / 4).matrix_exp() + torch.linalg.matrix_exp(x / 5),
        lambda x: positive(x).logdet() + positive(x).slogdet()[1] + (x / 2).det(),
        lambda x: x.cholesky_solve(positive(x).tril()) + positive(x).tril().cholesky_inverse(),
        lambda x: x.svd().S + x[..., :2].svd().V.square().sum((2, 3))[..., None],
        lambda x: positive(x).pinverse() * torch.linalg.matrix_rank(x.detach())[..., None, None],
        lambda x: torch.linalg.cond(positive(x)) + torch.linalg.eigvals(x.detach()).abs().sum(2),
    ],
    "signals": [
        lambda x: spectrum(x) + spectrum(x, pad_mode="constant", normalized=True),
        lambda x: spectrum(x, center=False),
        lambda x: x * torch.fft.fftfreq(6, 0.5) + torch.fft.rfftfreq(10),
        lambda x: torch.fft.fft(x).sgn().real + torch.fft.fft(x * 0).sgn().imag + x.sgn(),
        lambda x: x * (x > 1).long().unique(return_counts=True)[1].max(),
        lambda x: x * (x > 0).long().unique(return_inverse=True, dim=3)[1],
    ],
    "by PyTorch's decompositions": [
        lambda x: x.movedim((1, 2), (3, 1)),
        lambda x: F.local_response_norm(x, 3) + x.rot90(1, (2, 3)) + F.hardshrink(x),
        lambda x: F.soft_margin_loss(x, x.detach().sign()) + F.channel_shuffle(x, 2),
        lambda x: torch.dstack(x.tensor_split(2, 1)) + x.sum_to_size(len(x), 1, 1, 1),
    ],
}


class Model(nn.Module):
    def __init__(self, functions):
        super().__init__()
        self.functions = functions
        self.scales = nn.Parameter(torch.randn(len(functions), 4, 6, 6))

    def forward(self, x):
        return [function(x * self.scales[i]) for i, function in enumerate(self.functions)]


def weigh(outputs, y):
    """Every element counts differently, so that a wrong order shows."""
    return sum((out.flatten() * torch.arange(out.numel()).cos()).sum() for out in outputs) / 100


@pytest.mark.parametrize("family", FAMILIES)
def test_rules(tmp_path, family):
    x, model = torch.randn(SAMPLES, 4, 6, 6), Model(FAMILIES[family]).eval()
    is_for_cpu = family in ("linear algebra", "signals")  # Vulkan has no float64 or complex64
    check_model(tmp_path, model, x, x, weigh, ("cpu",) if is_for_cpu else ("cpu", "vulkan"))


def test_engine_takes_every_keyword_that_is_passed_on():
    """Or export would write a script that fails, where it should name what is lacking."""
    ours = {op["name"]: op["signature"] for op in json.loads(cli("ops", "--json").stdout)}
    unknown = set()
    for name in f"{table.PLAIN} {table.METHODS}".split():
        known = {*re.findall(r"\w+", ours.get(f"Tensor.{name}", ours[name])), *rules.PASSED_OVER}
        known |= set(table.REFUSED.get(name, ()))
        for schema in torch._C._jit_get_schemas_for_operator(f"aten::{name}"):
            if (
                "Tensor" in str(schema)
                and not any(a.is_out for a in schema.arguments)
                and "[](a!)" not in str(schema)
            ):
                optional = [
                    a.name for a in schema.arguments if a.has_default_value() or a.kwarg_only
                ]
                unknown |= {(name, keyword) for keyword in optional if keyword not in known}
    assert not unknown, f"add these to REFUSED: {sorted(unknown)}"
