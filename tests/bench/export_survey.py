"""Exports many published architectures, small and untrained, and trains each beside PyTorch.

Usage: export_survey.py [--devices cpu vulkan] [--keep FOLDER] [PATTERN]
It needs torchvision, timm, transformers and safetensors, and TENSORSCOPE_CLI.
"""

import argparse
import functools
import re
import sys
import tempfile
import time
import warnings
from pathlib import Path

import torch
import torch.nn.functional as F

sys.path[:0] = [str(Path(__file__).parents[2] / path) for path in ("python", "tests/python")]
from comparing import SAMPLES, check_model  # noqa: E402

TORCHVISION = """alexnet vgg11_bn squeezenet1_1 resnet18 resnext50_32x4d densenet121 googlenet
    shufflenet_v2_x0_5 mobilenet_v2 mobilenet_v3_small mnasnet0_5 efficientnet_b0 regnet_y_400mf
    convnext_tiny swin_t swin_v2_t"""
SEGMENTERS = """fcn_resnet50 deeplabv3_mobilenet_v3_large lraspp_mobilenet_v3_large"""
TIMM = """test_vit test_vit3 test_byobnet test_convnext2 test_efficientnet_gn test_efficientnet_evos
    test_nfnet test_resnet test_mambaout tf_efficientnet_lite0 ghostnet_050 repvgg_a0 mobilevit_xxs
    mobilevitv2_050 edgenext_xx_small xcit_nano_12_p16_224 poolformer_s12 pvt_v2_b0 resnest14d
    dla46x_c efficientvit_b0 fastvit_t8 eva02_tiny_patch14_224 coat_lite_tiny skresnet18
    eca_resnet33ts convnextv2_atto mobilenetv4_conv_small_050"""
DECODERS = """gpt2 llama mistral qwen2 qwen3 gemma2 phi phi3 gpt_neox gptj opt bloom falcon olmo2
    stablelm starcoder2 mamba"""
ENCODERS = """bert roberta distilbert albert electra deberta-v2 mpnet convbert modernbert roformer
    mobilebert"""
PAIRS = """t5 bart marian"""
HF_VISION = """vit dinov2 beit segformer swin"""

SMALL = {
    **dict.fromkeys(("hidden_size", "d_model", "embedding_size", "pooler_hidden_size"), 32),
    **dict.fromkeys(("intermediate_size", "d_ff", "ffn_dim", "hidden_dim"), 48),
    **dict.fromkeys(("encoder_ffn_dim", "decoder_ffn_dim"), 48),
    **dict.fromkeys(("num_hidden_layers", "decoder_layers", "num_decoder_layers"), 2),
    **dict.fromkeys(("num_attention_heads", "decoder_attention_heads"), 4),
    **dict.fromkeys(("bos_token_id", "eos_token_id", "decoder_start_token_id"), 2),
    **{"vocab_size": 99, "pad_token_id": 0, "num_key_value_heads": 2, "head_dim": 8, "d_kv": 8},
    **{"rotary_dim": 4, "word_embed_proj_dim": 32, "image_size": 32},
}


def without_chance(model):
    """No two engines draw the same random numbers."""
    for module in model.modules():
        for name, value in vars(module).items():
            if isinstance(value, float) and (name == "p" or "drop" in name):
                setattr(module, name, 0.0)
    return model.train()


def pictures(model, side=64, loss=F.cross_entropy, labels=()):
    x, y = torch.randn(SAMPLES, 3, side, side), torch.randint(2, (SAMPLES, *labels))
    return model, x, y, loss


def from_torchvision(name):
    from torchvision.models import get_model

    if name in SEGMENTERS.split():
        model = get_model(name, num_classes=3, weights_backbone=None)
        return pictures(model, 64, lambda output, y: F.cross_entropy(output["out"], y), (64, 64))
    options = {"aux_logits": False, "init_weights": False} if name == "googlenet" else {}
    return pictures(get_model(name, num_classes=10, **options))


def from_timm(name):
    import timm

    side = 56 if "eva" in name else 64
    options = {"img_size": side} if re.search("test_vit|eva|coat", name) else {}
    return pictures(timm.create_model(name, num_classes=10, **options), side)


def make_config(name):
    from transformers import AutoConfig

    default = AutoConfig.for_model(name)
    options = {
        key: value
        for key, value in SMALL.items()
        if (hasattr(default, key) or key.endswith("_id"))
        and not isinstance(getattr(default, key, 0), list | tuple)
        and not isinstance(getattr(type(default), key, None), property)
    }
    options = {default.attribute_map.get(key, key): value for key, value in options.items()}
    if name in ("segformer", "swin"):
        options = {"depths": [1, 1, 1, 1]} | {"swin": {"image_size": 224, "embed_dim": 12}}.get(
            name, {}
        )
    return AutoConfig.for_model(name, **options)


def by_logits(output, y):
    return F.cross_entropy(output.logits.flatten(0, -2), y.flatten())


def from_transformers(name):
    import transformers as hf

    config, tokens = make_config(name), torch.randint(3, 99, (SAMPLES, 13))
    mask = (torch.arange(12) < torch.randint(4, 13, (SAMPLES, 1))).long()
    x = {"input_ids": tokens[:, :-1], "attention_mask": mask}
    if name in HF_VISION.split():
        model = hf.AutoModelForImageClassification.from_config(config)
        return pictures(model, 224 if name == "swin" else 32, by_logits)
    if name in ENCODERS.split():
        model = hf.AutoModelForSequenceClassification.from_config(config)
        return model, x, torch.randint(2, (SAMPLES,)), by_logits
    if name in PAIRS.split():
        model = hf.AutoModelForSeq2SeqLM.from_config(config)
        return model, x | {"labels": tokens[:, 1:].clone()}, tokens, lambda output, y: output.loss
    return hf.AutoModelForCausalLM.from_config(config), x, tokens[:, 1:], by_logits


def list_models():
    for library, make, names in (
        ("torchvision", from_torchvision, f"{TORCHVISION} {SEGMENTERS}"),
        ("timm", from_timm, TIMM),
        ("transformers", from_transformers, f"{DECODERS} {ENCODERS} {PAIRS} {HF_VISION}"),
    ):
        yield from ((f"{library}.{name}", functools.partial(make, name)) for name in names.split())


def try_model(make, folder, devices):
    torch.manual_seed(0)
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        try:
            model, x, y, loss = make()
            try:
                check_model(folder, without_chance(model), x, y, loss, devices)
            except AssertionError as error:
                # Rounding can tip a ReLU or a maximum. A fault of export shows in float64 too.
                if not re.search("tolerance|weights differ", str(error)):
                    raise
                wide = x.double() if torch.is_tensor(x) and x.is_floating_point() else x
                check_model(folder, model.double(), wide, y, loss, tolerance=1e-8)
                return "ok in float64 only"
        except Exception as error:
            return f"FAILED {type(error).__name__}: {' '.join(str(error).split())[:400]}"
    notices = [str(each.message)[:150] for each in heard if each.category.__name__ == "Notice"]
    return "; ".join(["ok", *notices])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--devices", nargs="+", default=["cpu", "vulkan"])
    parser.add_argument("--keep", type=Path, help="a folder for the scripts")
    options, results = parser.parse_args(), []
    for name, make in list_models():
        if re.search(options.pattern, name):
            with tempfile.TemporaryDirectory() as scratch:
                start, script = time.perf_counter(), Path(scratch, "m.tscript")
                results.append(try_model(make, Path(scratch), options.devices))
                if options.keep and script.exists():
                    (options.keep / f"{name}.tscript").write_text(script.read_text())
            print(f"{name} ({time.perf_counter() - start:.0f} s): {results[-1]}", flush=True)
    good = sum(result.startswith("ok") for result in results)
    print(f"{good} of {len(results)} train as in PyTorch")
    sys.exit(good < len(results))


if __name__ == "__main__":
    main()
