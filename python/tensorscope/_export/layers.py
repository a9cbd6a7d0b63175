"""The table's rules for the layers and losses of `torch.nn`."""

from typing import Any

from .rules import RULES, Call, rule
from .syntax import Code, Lacking, call, infix, show


@rule("dropout feature_dropout")
def _dropout(a: Call) -> str:
    tensor, p, training = a.given.values()
    return call(
        "dropout" if a.name == "dropout" else "channel_dropout", tensor, p, training=training
    )


@rule("batch_norm instance_norm")
def _running_norm(a: Call) -> str:
    mode = "training" if a.name == "batch_norm" else "use_input_stats"
    keywords = {mode: getattr(a, mode), "momentum": a.momentum, "eps": a.eps}
    keywords = {
        key: value
        for key, value in keywords.items()
        if value != {"momentum": 0.1, "eps": 1e-5}.get(key)
    }
    return call(a.name, a.input, a.running_mean, a.running_var, a.weight, a.bias, **keywords)


@rule("embedding")
def _embedding(a: Call) -> str:
    a.refuse("scale_grad_by_freq")
    padding = {} if a.padding_idx < 0 else {"padding_idx": a.padding_idx}
    return call("embedding", a.indices, a.weight, **padding)


@rule("embedding_bag")
def _embedding_bag(a: Call) -> str:
    a.refuse("scale_grad_by_freq", "include_last_offset", "padding_idx")
    if a.mode == 2:
        raise Lacking("with mode='max'")
    rows = call("embedding", a.indices, a.weight)
    rows = (
        infix(rows, "*", call(".unsqueeze", a.per_sample_weights, 1))
        if a.per_sample_weights
        else rows
    )
    return show((call("add_bags", rows, a.offsets, a.mode == 1), None, None, None))


@rule("bilinear")
def _bilinear(a: Call) -> str:
    product = call("einsum", "...i,oij,...j->...o", a.input1, a.weight, a.input2)
    return infix(product, "+", a.bias) if a.bias else product


@rule("convolution")
def _convolution(a: Call) -> str:
    a.required = ["input", "weight", "bias"]
    name = f"conv{'_transpose' * a.transposed}{a.weight.value.ndim - 2}d"
    return a.plain(name, transposed=..., **({} if a.transposed else {"output_padding": ...}))


@rule("avg_pool2d avg_pool3d")
def _average_pool(a: Call) -> str:
    a.refuse("divisor_override")
    return a.plain()


@rule(" ".join(f"max_pool{n}d_with_indices adaptive_max_pool{n}d" for n in (1, 2, 3)))
def _pool_with_indices(a: Call) -> str:
    return a.plain(a.name.removesuffix("_with_indices"), return_indices=True)


@rule("max_unpool2d")
def _unpool(a: Call) -> str:
    return call("unpool", a.self, a.indices, *a.output_size)


@rule("upsample_linear1d upsample_bilinear2d upsample_bicubic2d upsample_trilinear3d")
@rule("upsample_nearest1d upsample_nearest2d upsample_nearest3d")
def _upsample(a: Call) -> str:
    scales = getattr(a, "scale_factors", None)
    if any(value is not None for key, value in a.given.items() if key.startswith("scales")):
        raise Lacking("with both sizes and scales")
    keywords: dict[str, Any] = (
        {"scale_factor": tuple(scales)} if scales else {"size": tuple(a.output_size)}
    )
    keywords |= {"align_corners": True} if getattr(a, "align_corners", False) else {}
    return call("interpolate", next(iter(a.given.values())), **keywords, mode=a.name[9:-2])


@rule("grid_sampler grid_sampler_2d")
def _grid_sample(a: Call) -> str:
    if a.interpolation_mode > 1 or a.input.value.ndim != 4:
        raise Lacking("in three dimensions, or bicubic")
    mode = ("bilinear", "nearest")[a.interpolation_mode]
    padding = ("zeros", "border", "reflection")[a.padding_mode]
    return call("grid_sample", a.input, a.grid, mode, padding, a.align_corners)


@rule("pad")
def _pad(a: Call) -> str:
    return a.plain(value=a.value or ...)


RULES["constant_pad_nd"] = lambda a: a.plain("pad")


@rule(" ".join(f"{kind}_pad{n}d" for kind in ("reflection", "replication") for n in (1, 2, 3)))
def _pad_with_edges(a: Call) -> str:
    return call("pad", a.self, a.padding, "reflect" if a.name.startswith("refl") else "replicate")


@rule("cross_entropy_loss nll_loss nll_loss_nd nll_loss2d mse_loss l1_loss smooth_l1_loss kl_div")
@rule("huber_loss binary_cross_entropy binary_cross_entropy_with_logits")
def _loss(a: Call) -> str:
    name = "nll_loss" if "nll" in a.name else a.name.replace("entropy_loss", "entropy")
    return a.plain(name, reduction=("none", ..., "sum")[a.reduction])


CELLS = {
    "lstm": "lstm_cell",
    "gru": "gru_cell",
    "rnn_tanh": "rnn_tanh_cell",
    "rnn_relu": "rnn_relu_cell",
}


@rule(" ".join(CELLS))
def _recurrent(a: Call) -> str:
    if "batch_sizes" in a.given:
        raise Lacking("on a packed sequence")
    state = a.hx if isinstance(a.hx, list) else [a.hx]
    count = len(a.params) // (a.num_layers * (1 + a.bidirectional))
    weights = [a.params[first : first + count] for first in range(0, len(a.params), count)]
    options = {key: getattr(a, key) for key in ("dropout", "bidirectional", "batch_first")}
    options = {"p" if key == "dropout" else key: value for key, value in options.items() if value}
    mode = {"training": a.train} if a.dropout else {}
    return call("recur", Code.of(f"{a.name}_step"), a.input, state, weights, **options, **mode)


@rule(" ".join(CELLS.values()))
def _cell(a: Call) -> str:
    state = a.hx if isinstance(a.hx, list) else [a.hx]
    step = a.name.replace("_cell", "_step")
    text = call(step, call("linear", a.input, a.w_ih, a.b_ih), state, a.w_hh, a.b_hh)
    return text if isinstance(a.hx, list) else Code.of(f"{text}[0]")
