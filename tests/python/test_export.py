"""Whole models, written as people write them."""

from collections import OrderedDict

import pytest
import tensorscope as ts
import torch
import torch.nn.functional as F
from comparing import BATCH, SAMPLES, Net, check_model, cli, read_log, regress, write_data
from safetensors.torch import load_file, save_file
from torch import nn

BOTH = ("cpu", "vulkan")


def test_convolutions_keep_their_names_and_whole_operations(tmp_path):
    def residual(self, x):
        out = self.norm(self.act(self.conv(x)))
        out += x
        return self.act(out)

    block = Net(residual, conv=nn.Conv2d(3, 3, 3, padding=1), norm=nn.BatchNorm2d(3), act=nn.ReLU())
    model = nn.Sequential(block, nn.AdaptiveAvgPool2d(2), nn.Flatten(), nn.Linear(12, 4))
    script = regress(tmp_path, model, (3, 6, 6), BOTH)
    assert '@module("0.conv")' in script and "batch_norm(" in script and "linear(" in script
    assert "\n    return module_3(" in script
    assert "out = out + x" in script and "test_export.py:" in script


def test_transformer_with_named_inputs_and_tied_weights(tmp_path):
    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.embed, self.head = nn.Embedding(11, 8, padding_idx=0), nn.Linear(8, 11)
            self.layer = nn.TransformerEncoderLayer(8, 2, 16, 0.0, batch_first=True)
            self.head.weight = self.embed.weight

        def forward(self, mask, tokens):
            hidden = self.layer(self.embed(tokens), src_key_padding_mask=mask == 0)
            return {"logits": self.head(hidden), "hidden": (hidden, None)}

    def loss(output, y):
        return F.cross_entropy(output["logits"].transpose(1, 2), y, label_smoothing=0.1)

    tokens = torch.randint(11, (SAMPLES, 6))
    mask = (torch.arange(6) < torch.randint(2, 7, (SAMPLES, 1))).long()
    check_model(tmp_path, Model(), {"tokens": tokens, "mask": mask}, tokens.flip(1), loss, BOTH)


@pytest.mark.parametrize(
    "make",
    [
        lambda: nn.LSTM(3, 2, 2, batch_first=True, bidirectional=True),
        lambda: nn.LSTM(3, 6, proj_size=4, batch_first=True),
        lambda: nn.GRU(3, 4, 2, batch_first=True, bias=False),
        lambda: nn.RNN(3, 4, nonlinearity="relu", batch_first=True),
    ],
)
def test_recurrent_networks(tmp_path, make):
    def forward(self, x):
        outputs, last = self.cell(x)
        return outputs[:, -1] + (last[1] if isinstance(last, tuple) else last)[-1, :, :1]

    regress(tmp_path, Net(forward, cell=make()), (5, 3), BOTH)


def test_cells_in_a_loop(tmp_path):
    def forward(self, x):
        state, h = None, None
        for t in range(3):
            state = self.lstm(x[:, t], state)
            h = self.gru(state[0], h)
        return h

    regress(tmp_path, Net(forward, lstm=nn.LSTMCell(2, 3), gru=nn.GRUCell(3, 4)), (3, 2))


def test_frozen_parts_and_modes(tmp_path):
    trunk = nn.Sequential(nn.Linear(4, 4), nn.BatchNorm1d(4), nn.Dropout(0.5))
    model = nn.Sequential(trunk.requires_grad_(False).eval(), nn.BatchNorm1d(4), nn.Linear(4, 4))
    regress(tmp_path, model)
    assert model.training and not trunk.training


def test_validation_takes_the_models_own_evaluation_path(tmp_path):
    regress(
        tmp_path,
        Net(lambda s, x: s.fc(x) * 2 if s.training else s.fc(x).tanh(), fc=nn.Linear(4, 4)),
    )


def test_dropout_is_on_in_training_alone(tmp_path):
    model = nn.Sequential(nn.Dropout(0.5), nn.Linear(64, 1))
    x, y = torch.randn(BATCH, 64), torch.randn(BATCH, 1)
    script, log = ts.export(model, x, y, F.mse_loss, tmp_path / "m.tscript"), tmp_path / "log.csv"
    cli("train", script, *write_data(tmp_path, x, y, True), "--steps=1", "--lr=0", "--log", log)
    calm = F.mse_loss(model.eval()(x), y).item()
    assert read_log(log, "test_loss") == pytest.approx([calm])
    assert read_log(log) != pytest.approx([calm])


def test_buffers_change_in_every_way(tmp_path):
    def forward(self, x):
        h = self.fc(x) + self.slow + self.fast + self.unsaved
        if self.training:
            with torch.no_grad():
                self.slow.mul_(0.9).add_(h.mean(0), alpha=0.1)
            self.fast = self.fast * 0.5 + h.detach().mean(0)
        return h

    parts = {"slow": torch.randn(4), "fast": torch.randn(4), "unsaved": torch.randn(4)}
    regress(tmp_path, Net(forward, fc=nn.Linear(4, 4), **parts), devices=BOTH)


def test_changes_in_place_reach_other_views(tmp_path):
    def forward(self, x):
        h = self.conv(x)
        flat = h.view(len(h), -1)
        flat[:, 1::3] = 0.5
        h[:, 0] += 1
        h[h > 1.2] = 0
        copy = h.transpose(1, 2).reshape(len(h), -1)
        h.mul_(2)
        filled = torch.zeros(len(h), 4)
        filled[:, torch.tensor([3, 0])] = copy[:, :2]
        return filled + flat[:, 2:6]

    regress(tmp_path, Net(forward, conv=nn.Conv2d(2, 2, 1)), (2, 2, 2), BOTH)


def test_weights_that_the_model_itself_changes(tmp_path):
    def forward(self, x):
        self.pair.weight.data.clamp_(-0.2, 0.2)
        self.pair.bias.data = self.pair.bias.data.abs()
        return self.pair(self.fc(x), x)

    fc = nn.utils.parametrizations.spectral_norm(nn.Linear(4, 4))
    regress(tmp_path, Net(forward, fc=fc, pair=nn.Bilinear(4, 4, 4)))


def test_loss_sees_attributes_parameters_and_weights_of_its_own(tmp_path):
    def forward(self, x):
        h = self.fc(x)
        self.penalty = h.square().mean()
        return h.tanh()

    model = Net(forward, fc=nn.Linear(4, 4))
    x, y = torch.randn(SAMPLES, 4), torch.randint(4, (SAMPLES,))
    check_model(tmp_path, model, x, y, nn.CrossEntropyLoss(torch.rand(4) + 0.5))

    def loss(output, y):
        return F.cross_entropy(output, y) + model.penalty + model.fc.weight.abs().sum()

    script, log = ts.export(model, x, y, loss, tmp_path / "m.tscript"), tmp_path / "log.csv"
    cli("train", script, *write_data(tmp_path, x, y), "--steps=1", "--log", log)
    assert read_log(log) == pytest.approx([loss(model(x), y).item()])


@pytest.mark.parametrize(
    "forward",
    [
        lambda self, x: self.fc(x.view(BATCH, 4)),
        lambda self, x: torch.stack([self.fc(row) for row in x]),
        lambda self, x: self.fc(x) * (2 if x.shape[0] > 3 else 1),
    ],
)
def test_fixed_batch_size(tmp_path, forward):
    with pytest.warns(ts.Notice, match="only batches of 5"):
        regress(tmp_path, Net(forward, fc=nn.Linear(4, 4)))
    data = write_data(tmp_path, torch.randn(11, 4), torch.randn(11, 4))
    assert "step 4," in cli("train", tmp_path / "m.tscript", *data, "--epochs=2").stdout
    assert (
        "only batches of 5"
        in cli("train", tmp_path / "m.tscript", *data, "--batch=4", status=1).stderr
    )


def test_example_of_one_sample_leaves_the_batch_free(tmp_path):
    model = Net(lambda self, x: self.fc(x.view(x.size(0), -1)) / len(x[0]), fc=nn.Linear(4, 4))
    x, y = torch.randn(3, 2, 2), torch.randn(3, 4)
    script, log = (
        ts.export(model, x[:1], y[:1], F.mse_loss, tmp_path / "m.tscript"),
        tmp_path / "log",
    )
    cli("train", script, *write_data(tmp_path, x, y), "--steps=1", "--log", log)
    assert read_log(log) == pytest.approx([F.mse_loss(model(x), y).item()])
    other = write_data(tmp_path, x.view(3, 4), y)
    assert "shape (2, 2)" in cli("train", script, *other, status=1).stderr


def test_branch_on_a_value_is_checked(tmp_path):
    model = Net(lambda self, x: self.fc(x) if x.abs().max() < 9 else x, fc=nn.Linear(4, 4))
    with pytest.warns(ts.Notice, match="branches on a tensor's value"):
        regress(tmp_path, model)
    data = write_data(tmp_path, torch.full((2, 4), 10.0), torch.randn(2, 4))
    assert "other branch" in cli("train", tmp_path / "m.tscript", *data, status=1).stderr


def test_own_gradient_is_reported(tmp_path):
    class Reverse(torch.autograd.Function):
        @staticmethod
        def forward(context, x):
            return x.clone()

        @staticmethod
        def backward(context, gradient):
            return -gradient

    model, x = Net(lambda self, x: Reverse.apply(self.fc(x)), fc=nn.Linear(4, 4)), torch.randn(3, 4)
    with pytest.warns(ts.Notice, match="gradient that Reverse computes"):
        ts.export(model, x, x, F.mse_loss, tmp_path / "m.tscript")


def test_lacking_operations_are_named_together(tmp_path):
    model = nn.Sequential(
        nn.Linear(4, 4), Net(lambda _, x: x.digamma()), Net(lambda _, x: torch.special.airy_ai(x))
    )
    with pytest.raises(ts.Error, match=r"digamma, in 1 \(.*test_export.py:\d+(.|\n)*airy_ai, in 2"):
        ts.export(model, torch.randn(3, 4), torch.randn(3, 4), F.mse_loss, tmp_path / "m.tscript")
    assert not list(tmp_path.glob("m.*"))


def test_mistakes_in_the_call(tmp_path):
    model, x, path = nn.Linear(4, 4), torch.randn(3, 4), tmp_path / "m.tscript"
    with pytest.raises(ts.Error, match="holds on to the example"):
        ts.export(model, x, x + 1, lambda output, y: F.mse_loss(output, x), path)
    with pytest.raises(ts.Error, match="one number"):
        ts.export(model, x, x, lambda output, y: output - y, path)
    with pytest.raises(ts.Error, match="shares their memory"):
        wide = torch.randn(3, 5)
        ts.export(
            model, wide[:, :-1], None, lambda output, _: F.mse_loss(output, wide[:, 1:]), path
        )
    with pytest.raises(ts.Error, match=r"x has the shape \(7, 3, 4\), y has the shape \(3, 4\)"):
        ts.export(model, torch.randn(7, 3, 4), x, F.mse_loss, path)
    with pytest.raises(ts.Error, match="y must be one tensor.*of type tuple"):
        ts.export(model, x, (x, x), F.mse_loss, path)
    with pytest.raises(ts.Error, match="gets image as keywords, but its forward takes input"):
        ts.export(model, {"image": x}, x, F.mse_loss, path)
    with pytest.raises(RuntimeError, match="cannot be multiplied"):
        ts.export(model, x[:, :2], x, F.mse_loss, path)


def test_inputs_may_have_the_names_of_builtins(tmp_path):
    class Model(nn.Linear):
        def forward(self, step, real, max):
            return super().forward(step) * real + max.max()

    class Hiding(nn.Linear):
        def forward(self, tanh):
            return super().forward(tanh).tanh()

    x = {name: torch.randn(SAMPLES, 4) for name in ("step", "real", "max")}
    check_model(tmp_path, Model(4, 4), x, x["max"] + 1, F.mse_loss)
    with pytest.raises(ts.Error, match="cannot be named 'tanh'"):
        ts.export(Hiding(4, 4), {"tanh": x["max"]}, x["real"], F.mse_loss, tmp_path / "m.tscript")


def test_wrapper_for_another_layout(tmp_path):
    """The manual's."""

    class Wrapper(nn.Module):
        def __init__(self, model):
            super().__init__()
            self.model = model

        def forward(self, tokens, mask):
            return self.model({"tokens": tokens.transpose(0, 1), "mask": mask})

    model = Net(lambda s, b: s.rnn(b["tokens"])[0][-1] * b["mask"], rnn=nn.GRU(2, 4))
    x = {"tokens": torch.randn(SAMPLES, 3, 2), "mask": torch.rand(SAMPLES, 4)}
    check_model(tmp_path, Wrapper(model), x, torch.randn(SAMPLES, 4), F.mse_loss)


@pytest.mark.parametrize(
    "loss",
    [
        lambda output, y: F.mse_loss(output[y > 0], y[y > 0]),
        lambda output, y: F.l1_loss(output[~y.isnan()], y[~y.isnan()]),
        lambda output, y: F.cross_entropy(output[y[:, 0] > -1], y[y[:, 0] > -1].argmax(1)),
        lambda output, y: F.gaussian_nll_loss(output, y, output.exp(), full=True, eps=0.8),
        lambda output, y: F.gaussian_nll_loss(output, y, output[:, 0].exp(), reduction="sum"),
    ],
)
def test_losses_that_look_at_values(tmp_path, loss):
    regress(tmp_path, nn.Linear(4, 4), loss=loss)


@pytest.mark.parametrize(
    ("forward", "reason"),
    [
        (lambda self, x: x / float(x.max()), "compute with the tensor itself"),
        (lambda self, x: x.roll(int(x.argmax()), 0), "compute with the tensor itself"),
        (lambda self, x: x * torch.equal(x, x.abs()), "aten.equal.* needs values"),
        (lambda self, x: torch.sparse.mm(self.graph, x.T).T, "sparse tensor"),
    ],
)
def test_what_cannot_be_traced_has_its_place(tmp_path, forward, reason):
    model = nn.Sequential(nn.Linear(4, 4), Net(forward))
    model[1].graph = torch.eye(4).to_sparse()
    line = forward.__code__.co_firstlineno
    with pytest.raises(ts.Error, match=rf"1 \(.*test_export.py:{line}: .*\).*{reason}"):
        regress(tmp_path, model)


def test_only_an_earlier_exports_weights_are_overwritten(tmp_path):
    model, x, weights = nn.Linear(4, 4), torch.randn(3, 4), tmp_path / "model.safetensors"
    save_file({"mine": x}, weights, {"format": "pt"})
    with pytest.raises(ts.Error, match="model.safetensors is not from an earlier export"):
        ts.export(model, x, x, F.mse_loss, tmp_path / "model.tscript")
    assert list(load_file(weights)) == ["mine"]
    for _ in range(2):
        nn.init.normal_(model.bias)
        ts.export(model, x, x, F.mse_loss, tmp_path / "other.tscript")
    assert load_file(tmp_path / "other.safetensors")["bias"].equal(model.bias)


def test_odd_names_stay_text(tmp_path):
    names = ['a"b\\', "x\ny = 1", "für/", "for", "linear", "w", "x", "output", "loss"]
    layers = nn.ModuleDict({name: nn.Linear(4, 4) for name in names})
    model = Net(lambda self, x: sum(layer(x) for layer in self.layers.values()), layers=layers)
    regress(tmp_path, model)
    regress(tmp_path, nn.Sequential(OrderedDict(layers)))


def test_fault_names_its_module_and_line(tmp_path):
    def squash(self, x):
        return (x - 100).log()

    model, x = nn.Sequential(nn.Linear(4, 4), nn.Sequential(Net(squash))), torch.randn(3, 4)
    script = ts.export(model, x, x, F.mse_loss, tmp_path / "m.tscript")
    message = cli("train", script, *write_data(tmp_path, x, x), status=1).stderr
    line = squash.__code__.co_firstlineno + 1
    assert "log made NaN" in message
    assert f"in 1.0, at test_export.py:{line}: return (x - 100).log()" in message


def test_other_starting_weights(tmp_path):
    parts = {"fc": nn.Linear(4, 4), "twin": nn.Linear(4, 4), "unsaved": torch.randn(9, 4)}
    model = Net(
        lambda self, x: self.twin(self.fc(x)) + self.unsaved[3], shift=torch.ones(1), **parts
    )
    model.twin.weight, x = model.fc.weight, torch.randn(3, 4)
    script, log = ts.export(model, x, x, F.mse_loss, tmp_path / "m.tscript"), tmp_path / "log"
    train = ["train", script, *write_data(tmp_path, x, x), "--steps=1", "--log", log, "--init"]

    nn.init.normal_(model.fc.weight)
    state = {key: t for key, t in model.state_dict().items() if key not in ("fc.weight", "shift")}
    torch.save({"epoch": 3, "model": state | {"extra": x}}, tmp_path / "other.pt")
    said = cli(*train, tmp_path / "other.pt").stderr
    assert read_log(log) == pytest.approx([F.mse_loss(model(x), x).item()])
    assert "shift" in said and "extra" in said

    save_file({"fc.weight": state["twin.weight"], "bias": x}, tmp_path / "few.safetensors")
    said = cli(*train, tmp_path / "few.safetensors", status=1).stderr
    assert "'fc.bias'; also missing: twin.bias; not in the model: bias" in said
    assert "constants.unsaved" in load_file(tmp_path / "m.safetensors")
