"""The table of ATen operations: how the script says each of them. `layers` has the rest.

One that is not here is replaced by PyTorch's own decomposition of it, if it has one.
"""

import operator
from collections.abc import Callable
from typing import Any

import torch

from . import layers  # noqa: F401
from .rules import IN_PLACE, RULES, Call, bind, rule
from .syntax import Code, Lacking, call, infix, operand, show

END = 2**62  # a slice's stop past this means the end


def _operator(symbol: str) -> Callable[[Any, Any], Code]:
    return lambda left, right: infix(left, symbol, right)


OPERATORS = {
    **{"add": "+", "sub": "-", "mul": "*", "div": "/", "pow": "**", "matmul": "@"},
    **{"floor_divide": "//", "remainder": "%", "multiply": "*", "true_divide": "/"},
    **{"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "mm": "@", "bmm": "@"},
    **{"__and__": "&", "__or__": "|", "__xor__": "^", "__lshift__": "<<", "__rshift__": ">>"},
    **{"bitwise_and": "&", "bitwise_or": "|", "bitwise_xor": "^", "subtract": "-", "divide": "/"},
    **{"greater": ">", "greater_equal": ">=", "less": "<", "less_equal": "<=", "not_equal": "!="},
}
AUGMENTED = {f"__i{name}__": f"__{name}__" for name in ("and", "or", "xor", "lshift", "rshift")}

# Arithmetic on sizes, and picking one of an operation's results.
PYTHON: dict[Any, Callable[..., str]] = {
    **{
        getattr(operator, name): _operator(OPERATORS[name])
        for name in ("add", "sub", "mul", "pow", "eq", "ne", "lt", "le", "gt", "ge")
    },
    operator.floordiv: _operator("//"),
    operator.truediv: _operator("/"),
    operator.mod: _operator("%"),
    operator.and_: _operator("and"),
    operator.or_: _operator("or"),
    operator.neg: lambda value: infix(0, "-", value),
    operator.getitem: lambda whole, index: Code.of(f"{operand(whole)}[{index}]"),
    torch.sym_float: lambda value: call("float", value),
    torch.sym_int: lambda value: call("int", value),
    torch.sym_max: lambda *values: call("max", *values),
    torch.sym_min: lambda *values: call("min", *values),
    torch._sym_sqrt: lambda value: call("math.sqrt", value),  # type: ignore[attr-defined]
}

# Those whose name and arguments are the same in the script, as functions and as methods.
PLAIN = """elu
    abs acos addcdiv addcmul addmm asin atan atan2 atanh baddbmm ceil celu clamp clamp_max
    clamp_min clip cos cosh deg2rad erf erfinv exp exp2 expm1 floor fmod frac gelu hardsigmoid
    hardswish hardtanh hypot isclose isfinite isinf isnan isneginf isposinf leaky_relu lerp log
    log10 log1p log2 logaddexp logical_and logical_not logical_or logical_xor logit maximum minimum
    mish nan_to_num prelu rad2deg reciprocal relu relu6 round rsqrt selu sigmoid sign silu sin sinc
    sinh softplus softshrink sqrt square tan tanh threshold trunc xlogy glu bucketize searchsorted
    cdist cosine_similarity pairwise_distance diff dist isin histc bincount cross diag diag_embed
    dot inner kron linear mv outer tril triu cat concat concatenate stack hstack vstack one_hot
    pixel_shuffle pixel_unshuffle take take_along_dim masked_select nonzero argwhere layer_norm
    group_norm rms_norm conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d
    max_pool1d max_pool2d max_pool3d adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d
    avg_pool1d multinomial rand_like randn_like zeros_like ones_like full_like complex polar real
    imag angle view_as_real view_as_complex linalg_vector_norm linalg_norm linalg_inv linalg_solve
    linalg_cholesky linalg_det linalg_slogdet linalg_svd linalg_svdvals linalg_eigh linalg_eigvalsh
    linalg_qr fft_fft fft_ifft fft_rfft fft_irfft fft_fft2 fft_ifft2 fft_rfft2 fft_irfft2 fft_fftn
    fft_ifftn fft_rfftn fft_irfftn fft_fftshift fft_ifftshift scaled_dot_product_attention fliplr
    flipud cov corrcoef nanquantile linalg_pinv linalg_solve_triangular linalg_matrix_power
    linalg_matrix_norm bitwise_left_shift bitwise_right_shift inverse logdet matrix_exp
    linalg_matrix_exp cholesky_solve cholesky_inverse hann_window fft_fftfreq fft_rfftfreq
    linalg_eig linalg_eigvals linalg_cond linalg_matrix_rank pinverse det slogdet"""
METHODS = """all any amax amin argmax argmin argsort sort topk cumsum cumprod cummax cummin prod
    median count_nonzero logsumexp nansum nanmean quantile kthvalue aminmax softmax log_softmax
    trace flatten unflatten transpose swapaxes t mT unsqueeze squeeze expand_as
    view_as reshape_as type_as chunk unbind diagonal gather index_select narrow masked_fill
    masked_scatter index_copy index_fill scatter_add scatter_reduce roll detach clone contiguous
    conj unfold item index_add scatter mode index_reduce"""
rule(PLAIN)(Call.plain)
rule(METHODS)(lambda a: a.plain(f".{a.name}"))

RENAMED = {
    **{"_softmax": ".softmax", "_safe_softmax": "safe_softmax", "_log_softmax": ".log_softmax"},
    **{"absolute": "abs", "arccos": "acos", "arcsin": "asin", "arctan": "atan"},
    **{"log_sigmoid": "logsigmoid", "special_expit": "sigmoid", "special_erf": "erf"},
    **{"im2col": "unfold", "col2im": "fold", "_weight_norm": "weight_norm"},
    **{"split": ".split", "split_with_sizes": ".split", "unsafe_split": ".split"},
    **{"unsafe_chunk": ".chunk", "_local_scalar_dense": ".item", "numpy_T": "T"},
    **{"_adaptive_avg_pool2d": "adaptive_avg_pool2d", "linalg_cross": "cross", "_conj": ".conj"},
    **{"asinh": "area_sinh", "acosh": "area_cosh", "copysign": "with_sign_of"},
    **{"_is_all_true": ".all", "_is_any_true": ".any", "fmax": "nan_max", "fmin": "nan_min"},
    **{"empty_like": "zeros_like", "lift_fresh_copy": ".clone", "broadcast_to": ".expand"},
}
rule(" ".join(RENAMED))(lambda a: a.plain(RENAMED[a.name]))

for _name in ("add", "sub", "mul", "div", "clamp", "relu", "copy", "fill", "zero", "masked_fill"):
    IN_PLACE[_name] = lambda a: a.plain(f".{a.name}_")


@rule(" ".join(OPERATORS))
def _arithmetic(a: Call) -> str:
    if len(a.given) > 2:
        return a.plain({"subtract": "sub", "divide": "div"}.get(a.name))
    left, right = a.given.values()
    return infix(left, OPERATORS[a.name], right)


RULES["neg"] = RULES["negative"] = lambda a: Code.of(f"-{operand(a.self)}", is_loose=True)
RULES["bitwise_not"] = lambda a: Code.of(f"~{operand(a.self)}", is_loose=True)
RULES["rsub"] = lambda a: infix(
    a.other, "-", infix(a.alpha, "*", a.self) if a.alpha != 1 else a.self
)
RULES["einsum"] = lambda a: call("einsum", a.equation, *a.tensors)
RULES["tensordot"] = lambda a: call("tensordot", a.self, a.other, [a.dims_self, a.dims_other])
RULES["meshgrid"] = lambda a: call("meshgrid", a.tensors, indexing=a.given.get("indexing", "ij"))
RULES["sym_size"] = lambda a: Code.of(f"{operand(a.self)}.shape[{a.dim}]")
RULES["erfc"] = RULES["special_erfc"] = lambda a: infix(1, "-", call("erf", a.self))
RULES["sym_numel"] = lambda a: call(".numel", a.self)


# The script's stft pads by default, but ATen's form without `center` gets a padded signal.
RULES["stft"] = lambda a: a.plain() if hasattr(a, "center") else a.plain(center=False)


@rule("hamming_window")
def _hamming_window(a: Call) -> str:
    a.refuse("alpha")
    return a.plain()


@rule("svd")
def _svd(a: Call) -> str:
    if not a.compute_uv:
        raise Lacking("with compute_uv=False")
    return a.plain()


@rule("_unique2 unique_dim")
def _unique(a: Call) -> str:
    axis = {"dim": a.dim} if a.name == "unique_dim" else {}
    return call("unique", a.self, return_inverse=True, return_counts=True, **axis)


@rule("sgn")
def _sign(a: Call) -> str:
    return call("direction" if a.result.is_complex() else "sign", a.self)


@rule("movedim moveaxis")
def _move_axis(a: Call) -> str:
    if isinstance(a.source, list):
        raise Lacking("of several axes")
    return a.plain(".movedim")


@rule("alias lift_fresh requires_grad resolve_conj resolve_neg prims.view_of")
def _same(a: Call) -> str:
    """`simplify` takes these out."""
    return show(next(iter(a.given.values())))


@rule("where")
def _where(a: Call) -> str:
    if len(a.given) == 1:
        return call("nonzero", a.condition, as_tuple=True)
    return call("where", *a.given.values())


@rule("max min")
def _extreme(a: Call) -> str:
    return a.plain(f"{a.name}imum" if "other" in a.given else f".{a.name}")


@rule("sum mean var std var_mean std_mean")
def _reduce(a: Call) -> str:
    dims = a.given.get("dim") or []
    a.required = ["self", "dim"]
    return a.plain(f".{a.name}", dim=dims[0] if len(dims) == 1 else tuple(dims) or ...)


@rule("norm")
def _norm(a: Call) -> str:
    p, dims = a.given.get("p"), a.given.get("dim") or None
    return call("linalg_vector_norm", a.self, 2 if p is None else p, dims, "keepdim" in a.given)


@rule("view reshape _unsafe_view expand permute repeat tile flip")
def _with_sizes(a: Call) -> str:
    tensor, sizes = a.given.values()
    if not isinstance(sizes, list):
        raise Lacking("to another type")
    return call("." + a.name.removeprefix("_unsafe_"), tensor, *(sizes or [[]]))


@rule("to _to_copy")
def _convert(a: Call) -> str:
    tensor = next(iter(a.given.values()))
    short = {torch.float32: ".float", torch.int64: ".long", torch.bool: ".bool"}.get(a.result.dtype)
    return call(short, tensor) if short else call(".to", tensor, a.result.dtype)


@rule("repeat_interleave")
def _repeat_interleave(a: Call) -> str:
    if "self" not in a.given:
        return call(".repeat_interleave", call("arange", call("len", a.repeats)), a.repeats)
    return a.plain(".repeat_interleave", output_size=...)


def _subscript(tensor: Code, dim: int, index: str) -> Code:
    dim %= tensor.value.ndim
    before = "..., " if dim == tensor.value.ndim - 1 and dim > 1 else ":, " * dim
    return Code.of(f"{operand(tensor)}[{before}{index}]")


RULES["select"] = lambda a: _subscript(a.self, a.dim, show(a.index))


@rule("slice")
def _slice(a: Call) -> str:
    start = "" if a.start in (0, None) else show(a.start)
    stop = "" if a.end is None or (isinstance(a.end, int) and a.end > END) else show(a.end)
    return _subscript(a.self, a.dim, f"{start}:{stop}" + f":{a.step}" * (a.step != 1))


def _pick(tensor: str, indices: list[Code | None]) -> Code:
    return Code.of(f"{operand(tensor)}[{', '.join(index or ':' for index in indices)}]")


def _put(a: Call) -> str:
    if not a.accumulate:
        return f"{_pick(a.self, a.indices)} = {a.values}"
    return call("add_at", a.self, _pick(call("places_in", a.self), a.indices), a.values)


RULES["index"] = RULES["_unsafe_index"] = lambda a: _pick(a.self, a.indices)
RULES["index_put"] = IN_PLACE["index_put"] = _put
RULES["_assert_async"] = lambda a: f"assert {a.self}, {show(a.given.get('assert_msg', ''))}"
RULES["copy"] = lambda a: call(".copy_", call("zeros_like", a.self), a.src)
RULES["zero"] = lambda a: call("zeros_like", a.self)
RULES["fill"] = lambda a: call(".fill_", call("zeros_like", a.self), a.value)


@rule("zeros ones empty rand randn new_zeros new_ones new_empty empty_strided empty_permuted")
def _create(a: Call) -> str:
    name = a.name.removeprefix("new_")
    return call("zeros" if name.startswith("empty") else name, *(a.size or [[]]), **a.typed)


RULES["full"] = RULES["new_full"] = lambda a: call(
    "full", a.size, a.fill_value, dtype=a.result.dtype
)
RULES["scalar_tensor"] = lambda a: call("tensor", a.s, dtype=a.result.dtype)
rule("arange linspace logspace eye randint randint_like randperm tril_indices triu_indices")(
    lambda a: a.plain(dtype=... if a.name.endswith("_indices") else a.result.dtype)
)


@rule("bernoulli")
def _bernoulli(a: Call) -> str:
    chance = getattr(a, "p", a.self)
    return call(".to", infix(call("rand_like", a.self), "<", chance), a.result.dtype)


@rule("uniform")
def _uniform(a: Call) -> str:
    return call(".uniform_", call("zeros_like", a.self), getattr(a, "from"), a.to)


@rule("normal")
def _normal(a: Call) -> str:
    like = next(
        (t for t in a.given.values() if isinstance(getattr(t, "value", 0), torch.Tensor)), None
    )
    noise = call("randn_like", like) if like else call("randn", a.size, **a.typed)
    return infix(a.mean, "+", infix(a.std, "*", noise))


# The operations that PyTorch's decompositions end in, and that mean the same as ATen's.
_SHARED = """add sub mul pow eq ne lt le gt ge abs exp expm1 log log1p sqrt rsqrt sin cos tanh erf
    floor ceil sign reciprocal maximum minimum isfinite where bitwise_and bitwise_or cat clone"""
RULES.update({f"prims.{name}": RULES[name] for name in _SHARED.split()})
RULES["prims.convert_element_type"] = _convert
RULES["prims.rev"] = lambda a: call(".flip", a.a, a.dims)


# Arguments that the script's operation of that name does not take.
REFUSED = {
    **dict.fromkeys(("cumprod", "linalg_matrix_norm", "nanmean", "nansum", "prod"), ("dtype",)),
    "diag_embed": ("dim1", "dim2"),
    "elu": ("scale", "input_scale"),
    "index_add": ("alpha",),
    "scatter": ("reduce",),
    "searchsorted": ("sorter",),
    "stft": ("align_to_window",),
}

# Every function that a rule may call, which no variable may hide.
_OTHERS = """add sub div where einsum tensordot meshgrid arange linspace logspace eye randint
    randint_like randperm tril_indices triu_indices zeros ones rand randn full tensor len int float
    max min dropout batch_norm instance_norm embedding avg_pool2d avg_pool3d adaptive_max_pool1d
    adaptive_max_pool2d adaptive_max_pool3d interpolate grid_sample pad cross_entropy nll_loss
    mse_loss l1_loss smooth_l1_loss kl_div huber_loss binary_cross_entropy range list zip reversed
    binary_cross_entropy_with_logits stft hamming_window unique svd"""
FUNCTIONS = {*PLAIN.split(), *RENAMED.values(), *_OTHERS.split()}


def write_call(target: Any, args: Any, kwargs: Any, result: Any, in_place: bool = False) -> str:
    """The expression for one node. An operation that changes its argument gives a new tensor."""
    if target in PYTHON:
        return PYTHON[target](*args)
    if getattr(target, "namespace", None) not in ("aten", "prims"):
        raise Lacking
    bound = bind(target, args, kwargs, result)
    is_changing = bound.name.endswith("_") and not bound.name.endswith("__")
    bound.name = (
        bound.name.removesuffix("_") if is_changing else AUGMENTED.get(bound.name, bound.name)
    )
    write = RULES.get(bound.name if target.namespace == "aten" else f"prims.{bound.name}")
    if write is None or "out" in bound.given:
        raise Lacking
    bound.refuse(*REFUSED.get(bound.name, ()))
    if in_place and bound.name in IN_PLACE:
        return IN_PLACE[bound.name](bound)
    text = write(bound)
    if in_place:
        return call(".copy_", args[0], text)
    promotes = is_changing and any(
        torch.result_type(result, other.value) != result.dtype
        for other in args[1:2]
        if isinstance(getattr(other, "value", None), torch.Tensor) and bound.name in OPERATORS
    )
    return call(".to", text, result.dtype) if promotes else text
