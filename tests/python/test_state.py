"""Models that keep state or steer their gradients, and what export must leave as it was."""

import pytest
import tensorscope as ts
import torch
import torch.nn.functional as F
from comparing import Net, cli, read_log, regress, write_data
from torch import nn
from torch.utils.checkpoint import checkpoint


def three_layers(forward):
    return Net(forward, a=nn.Linear(4, 4), b=nn.Linear(4, 4), c=nn.Linear(4, 4))


def export(folder, model, loss=F.mse_loss):
    return ts.export(model, torch.randn(5, 4), torch.randn(5, 4), loss, folder / "m.tscript")


def in_inference_mode(self, x):
    with torch.inference_mode():
        teacher = self.b(x)
    return self.c(self.a(x) + teacher.clone())


@torch.inference_mode()
def infer(module, x):
    return module(x)


def frozen_for_a_while(self, x):
    self.b.requires_grad_(False)
    h = self.b(self.a(x))
    self.b.requires_grad_(True)
    return self.c(h) + self.b(x)


def frozen_for_good(self, x):
    h = self.b(self.a(x))
    for parameter in self.b.parameters():
        parameter.requires_grad = False
    return self.c(h)


@pytest.mark.filterwarnings("ignore:None of the inputs")
@pytest.mark.parametrize(
    "forward",
    [
        lambda self, x: self.c(checkpoint(self.b, self.a(x), use_reentrant=True)),
        lambda self, x: self.c(self.a(x) + checkpoint(self.b, x, use_reentrant=True)),
        lambda self, x: self.c(self.a(x) + infer(self.b, x).clone()),
        in_inference_mode,
        frozen_for_a_while,
        frozen_for_good,
    ],
)
def test_gradients_go_where_pytorchs_do(tmp_path, forward):
    model = three_layers(forward)
    regress(tmp_path, model)
    assert model.b.weight.requires_grad


def test_forward_thaws_a_layer(tmp_path):
    model = three_layers(lambda self, x: self.b.requires_grad_()(self.a(x)))
    model.b.requires_grad_(False)
    regress(tmp_path, model)


def test_no_grad_in_an_autograd_function_ends_with_it(tmp_path):
    class Double(torch.autograd.Function):
        @staticmethod
        def forward(context, x):
            with torch.no_grad():
                return x * 2

        @staticmethod
        def backward(context, gradient):
            return gradient * 2

    with pytest.warns(ts.Notice, match="gradient that Double computes"):
        regress(tmp_path, three_layers(lambda self, x: self.b(Double.apply(self.a(x)))))


def test_loss_that_holds_the_models_parameters(tmp_path):
    model, x, y = nn.Linear(4, 4), torch.randn(5, 4), torch.randn(5, 4)
    parameters, log = list(model.parameters()), tmp_path / "log.csv"

    def loss(output, y):
        return F.mse_loss(output, y) + sum(each.square().sum() for each in parameters)

    script = ts.export(model, x, y, loss, tmp_path / "m.tscript")
    settings = ["--steps=2", "--optimizer=sgd", "--lr=0.1", "--log", log]
    cli("train", script, *write_data(tmp_path, x, y), *settings)
    (first := loss(model(x), y)).backward()
    torch.optim.SGD(parameters, 0.1).step()
    assert read_log(log) == pytest.approx([first.item(), loss(model(x), y).item()], 1e-5)


def test_buffer_that_the_loss_assigns_to(tmp_path):
    class Centred(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("centre", torch.zeros(4))

        def forward(self, output, y):
            loss = F.mse_loss(output, y - self.centre)
            self.centre = (self.centre + y.mean(0)) / 2
            return loss

    loss, model = Centred(), nn.Linear(4, 4)
    x, y, log = torch.randn(5, 4), torch.randn(5, 4), tmp_path / "log.csv"
    script = ts.export(model, x, y, loss, tmp_path / "m.tscript")
    cli("train", script, *write_data(tmp_path, x, y), "--steps=3", "--lr=0", "--log", log)
    assert read_log(log) == pytest.approx([loss(model(x), y).item() for _ in range(3)])


@pytest.mark.parametrize("names", [("old", "new"), ("new", "old")])
@pytest.mark.parametrize("is_swap", [False, True])
def test_buffers_take_each_others_tensors(tmp_path, names, is_swap):
    def forward(self, x):
        h = self.fc(x) + self.new
        fresh = self.old if is_swap else h.detach().mean(0)
        h = h + 2 * self.old
        if self.training:
            self.old, self.new = self.new, fresh
        return h

    regress(tmp_path, Net(forward, fc=nn.Linear(4, 4), **{name: torch.randn(4) for name in names}))


@pytest.mark.parametrize(
    ("start", "update"),
    [
        (None, lambda state, h: h if state is None else state + h),
        ((torch.zeros(4),), lambda state, h: (state[0] + h,)),
        ([], lambda state, h: state.append(h) or state),
        (0, lambda state, h: state + 1),
        (0.0, lambda state, h: 0.9 * state + h.mean().item()),
    ],
)
def test_state_that_is_no_tensor_is_reported(tmp_path, start, update):
    def forward(self, x):
        self.state = update(self.state, x.mean(0))
        return self.fc(x)

    model, text = Net(forward, fc=nn.Linear(4, 4), state=start), repr(start)
    with pytest.warns(ts.Notice, match="every step starts with model.state as it is now"):
        export(tmp_path, model)
    assert repr(model.state) == text


def test_attribute_that_is_only_written_is_no_state(tmp_path):
    def forward(self, x):
        self.seen, self.size = self.fc(x), x.shape[1]
        return self.seen.tanh() / self.size

    regress(tmp_path, Net(forward, fc=nn.Linear(4, 4), seen=None))


def test_validation_calls_the_models_own_train(tmp_path):
    class Model(nn.Sequential):
        def train(self, mode=True):
            super().train(mode)
            self[1].train()
            self.scale = 1.0 if mode else 0.5
            return self

        def forward(self, x):
            return super().forward(x) * self.scale

    model = Model(nn.Linear(4, 4), nn.BatchNorm1d(4)).train()
    regress(tmp_path, model)
    assert model.scale == 1 and model[0].training


def test_eval_that_merges_weights(tmp_path):
    class Adapted(nn.Linear):
        is_merged = False

        def train(self, mode=True):
            if self.is_merged == mode:
                self.weight.data += self.extra.data * (-1 if mode else 1)
                self.is_merged = not mode
            return super().train(mode)

        def forward(self, x):
            return super().forward(x) + (0 if self.is_merged else x @ self.extra.T)

    model = Adapted(4, 4)
    model.extra = nn.Parameter(torch.randn(4, 4))
    with pytest.warns(ts.Notice, match=r"eval\(\) changes tensors"):
        regress(tmp_path, model)
    assert model.training and not model.is_merged


def test_hook_on_a_parameter_is_reported(tmp_path):
    model = nn.Linear(4, 4)
    model.bias.register_hook(torch.zeros_like)
    with pytest.warns(ts.Notice, match="hooks on the gradients of bias are left out"):
        export(tmp_path, model)


def test_weights_that_share_memory(tmp_path):
    model = nn.Sequential(nn.Linear(4, 4), nn.Linear(4, 4))
    for halves in (torch.randn(8, 4).chunk(2), torch.randn(4, 8).chunk(2, 1)):
        model[0].weight, model[1].weight = map(nn.Parameter, halves)
        regress(tmp_path, model)
    for shared in (model[0].weight.data, model[0].weight.t()):
        model[1].weight = nn.Parameter(shared)
        with pytest.warns(ts.Notice, match="apart in the script: 0.weight with 1.weight"):
            export(tmp_path, model)


def test_data_that_is_swapped_back_is_refused(tmp_path):
    def forward(self, x):
        old = self.a.weight.data
        self.a.weight.data = old.sign()
        h = self.a(x)
        self.a.weight.data = old
        return h

    with pytest.raises(ts.Error, match=r"old.sign\(\)\) assigns to .data"):
        export(tmp_path, three_layers(forward))


@pytest.mark.filterwarnings("ignore:.*branches on")
@pytest.mark.parametrize("branches", [False, True])  # which makes export run the model for real
def test_nothing_outside_the_model_changes(tmp_path, branches):
    model = three_layers(lambda self, x: x if branches and x.max() > 99 else self.a(x))
    norm, by_name, listed, last = nn.BatchNorm1d(4), {"a": 1}, [], None

    def keep(module, inputs, output):
        nonlocal last
        by_name["a"] = last = output.detach()
        listed.append({"output": output})

    model.a.register_forward_hook(keep)
    export(tmp_path, model, lambda output, y: F.mse_loss(output, norm(y)))
    assert (by_name, listed, last) == ({"a": 1}, [], None)
    assert norm.num_batches_tracked == 0 and not norm.running_mean.any()
