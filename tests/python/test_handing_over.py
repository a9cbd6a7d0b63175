"""show, record and debug, and installing the package."""

import copy
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorscope as ts
import torch
import torch.nn.functional as F
from comparing import Net, cli, distance, read_log
from safetensors.torch import load_file
from tensorscope import _app, _show
from torch import nn
from torch.utils.checkpoint import checkpoint


@pytest.fixture
def opened(monkeypatch):
    calls = []
    monkeypatch.setattr(_app, "open_in_window", calls.append)
    return calls


def make_model():
    act = nn.ReLU(inplace=True)
    return nn.Sequential(nn.Linear(4, 8), act, nn.Sequential(nn.Linear(8, 8), act, nn.Linear(8, 3)))


def test_show_takes_any_array(opened):
    weights = torch.randn(2, 3, dtype=torch.bfloat16, requires_grad=True)
    (path,) = ts.show(weights)
    assert path.name == "weights.npy" and opened == [[path]]
    np.testing.assert_array_equal(np.load(path), weights.detach().float())

    values = {
        "listed": ([[1, 2], [3, 4]], [[1, 2], [3, 4]]),
        "losses": ([weights.sum(), weights.sum()], [weights.sum().item()] * 2),
        "sparse": (torch.eye(2).to_sparse(), np.eye(2)),
        "masked": (np.ma.masked_equal([1, 2], 2), [1, np.nan]),
        "../up": (torch.tensor([1j]).conj(), [-1j]),
    }
    paths = ts.show(**{name: given for name, (given, _) in values.items()})
    for each, (_, want) in zip(paths, values.values(), strict=True):
        assert each.parent == path.parent
        np.testing.assert_array_equal(np.load(each), want)

    model, batch = ts.show(model=make_model(), batch={"x": [np.ones(2), np.ones(3)], "id": "a"})
    assert list(np.load(model)) == list(make_model().state_dict())
    assert list(np.load(batch)) == ["x.0", "x.1"]
    with pytest.raises(ts.Error, match="holds no array"):
        ts.show("a.npy")


def test_show_replaces_its_files(opened):
    (first,), (second,) = ts.show(a=np.zeros(2)), ts.show(a=np.ones(3))
    assert first == second and np.load(first).tolist() == [1, 1, 1]
    (several,), (one,) = ts.show(a=[np.ones(2), np.ones(3)]), ts.show(a=np.ones(3))
    assert several != one and list(one.parent.iterdir()) == [one]
    for number in range(50):
        (last,) = ts.show(**{f"step {number}": np.ones(1)})
    assert len(list(last.parent.iterdir())) == _show.MOST_FILES and last.exists()


def test_show_says_where_the_file_is_without_a_display(capsys):
    (path,) = ts.show(np.ones(2))
    assert f"no display, so open this file yourself: {path}" in capsys.readouterr().err


def test_window_outlives_the_script(tmp_path):
    """The window is a stand-in, which waits on a pipe until the script has ended."""
    window, pipe = tmp_path / "tensorscope", tmp_path / "pipe"
    window.write_text(f'#!/bin/sh\necho "$@" > {pipe}\n')
    window.chmod(0o755)
    os.mkfifo(pipe)
    program = "import sys, tensorscope; tensorscope.show(v=[1]); assert 'torch' not in sys.modules"
    variables = os.environ | {"TENSORSCOPE": str(window), "DISPLAY": ":9"}
    subprocess.run([sys.executable, "-c", program], env=variables, check=True, capture_output=True)
    assert pipe.read_text() == f"{tmp_path}/cache/tensorscope/shown/v.npy\n"


def test_flatpak_gets_files_in_its_own_folder(tmp_path, monkeypatch):
    (tmp_path / "flatpak").write_text("#!/bin/sh\n")
    (tmp_path / "flatpak").chmod(0o755)
    for name in ("PATH", "HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("TENSORSCOPE_CLI")
    assert _app.find_command(_app.CLI) == [
        "flatpak",
        "run",
        "--command=tensorscope-cli",
        _app.APP_ID,
    ]
    assert _app.get_folder("shown").is_relative_to(tmp_path / ".var/app" / _app.APP_ID)


def test_record_has_outputs_and_then_gradients(tmp_path):
    model, x = make_model(), torch.randn(5, 4)
    with ts.record(model, tmp_path / "step.npz"):
        model(x).sum().backward()
    got = np.load(tmp_path / "step.npz")
    names = ["0", "1", "2.0", "1[1]", "2.2", "2", "output"]
    assert list(got)[:7] == names and set(list(got)[7:]) == {f"{name}.grad" for name in names}
    np.testing.assert_array_equal(got["0"], model[0](x).detach())
    np.testing.assert_array_equal(got["0.grad"], got["1.grad"] * (got["0"] > 0))
    assert not model[0]._forward_hooks


def record_step(folder, model, x):
    with ts.record(model, folder / "step.npz"):
        model(x).square().sum().backward()
    return dict(np.load(folder / "step.npz"))


def assert_same_records(got, want):
    assert set(got) == set(want)
    for name in want:
        np.testing.assert_allclose(got[name], want[name], 1e-5, 1e-6, err_msg=name)


@pytest.mark.parametrize(
    "make",
    [
        lambda: nn.Linear(4, 4),
        lambda: nn.InstanceNorm1d(3),
        lambda: Net(lambda _, x: (x * 2).transpose(0, 1)[1:]),
    ],
)
def test_record_has_the_gradient_of_a_view_that_is_changed_in_place(tmp_path, make):
    def forward(self, x):
        h = self.view(self.fc(x))
        early = h * 3
        return self.act(h) + early

    model, x = Net(forward, fc=nn.Linear(4, 4), view=make(), act=nn.ReLU()), torch.randn(2, 3, 4)
    want = record_step(tmp_path, model, x)
    model.act.inplace = True
    assert_same_records(record_step(tmp_path, model, x), want)
    assert "view.grad" in want


@pytest.mark.parametrize("is_reentrant", [False, True])
def test_record_looks_inside_checkpoints(tmp_path, is_reentrant):
    model = Net(lambda s, x: s.block(s.block(s.fc(x))), fc=nn.Linear(4, 4), block=make_model())
    model.block.append(nn.Linear(3, 4))
    want = record_step(tmp_path, model, x := torch.randn(5, 4))

    def run(block, x):
        return checkpoint(block, x, use_reentrant=is_reentrant)

    model.function = lambda s, x: run(s.block, run(s.block, s.fc(x)))
    assert_same_records(record_step(tmp_path, model, x), want)


@pytest.mark.filterwarnings("ignore:None of the inputs")
def test_record_names_the_gradients_that_it_lacks(tmp_path):
    parts = {"first": nn.Linear(4, 4), "fc": nn.Linear(4, 4)}
    model = Net(lambda s, x: s.fc(checkpoint(s.first, x, use_reentrant=True)), **parts)
    with pytest.warns(ts.Notice, match="no gradient for first:") as notices:
        record_step(tmp_path, model, torch.randn(5, 4))
    assert notices.pop(ts.Notice).filename == __file__


def test_record_keeps_the_name_output_for_the_model(tmp_path):
    model = Net(lambda self, x: self.output(x).tanh(), output=nn.Linear(4, 4))
    got = record_step(tmp_path, model, torch.randn(5, 4))
    np.testing.assert_allclose(got["output"], np.tanh(got["output#2"]), 1e-5)


def test_record_under_autocast_with_a_pattern(tmp_path):
    model, x = make_model(), torch.randn(5, 4)
    with ts.record(model, tmp_path / "step.safetensors", "2.*"), torch.autocast("cpu"):
        output = model(x)
        output.float().sum().backward()
    got = load_file(tmp_path / "step.safetensors")
    assert set(got) == {"2.0", "2.2", "2.0.grad", "2.2.grad"}
    assert got["2.2"].dtype == torch.bfloat16 and got["2.2"].equal(output)
    with (
        pytest.raises(ts.Error, match="no module matches"),
        ts.record(model, tmp_path / "a.npz", "fc"),
    ):
        pass


def test_record_is_kept_when_the_step_fails(tmp_path):
    model = nn.Sequential(nn.Linear(4, 8), nn.Linear(9, 1))
    with pytest.raises(RuntimeError, match="multiplied"), ts.record(model, tmp_path / "step.npz"):
        model(torch.randn(5, 4))
    assert list(np.load(tmp_path / "step.npz")) == ["0"]


@pytest.mark.parametrize("kind", ["npz", "safetensors"])
def test_diff_names_the_first_layer_that_differs(tmp_path, kind):
    model, x = make_model(), torch.randn(5, 4)
    for name in ("a", "b"):
        with ts.record(model, tmp_path / f"{name}.{kind}"):
            model(x).square().sum().backward()
        model[2][0].bias.data += 0.01
    said = cli("diff", tmp_path / f"a.{kind}", tmp_path / f"b.{kind}", status=3).stdout
    assert "The first in the file is 2.0\n" in said


@pytest.mark.parametrize(
    "make",
    [
        lambda model: torch.optim.AdamW(model.parameters(), 0.02, (0.8, 0.9), weight_decay=0.1),
        lambda model: torch.optim.SGD(model[2].parameters(), 0.05, momentum=0.9),
    ],
)
def test_debug_goes_on_where_pytorch_stands(tmp_path, opened, make):
    model, x, y = make_model(), torch.randn(5, 4), torch.randint(3, (5,))
    optimizer = make(model)

    def step():
        optimizer.zero_grad()
        loss = F.cross_entropy(model(x), y)
        loss.backward()
        optimizer.step()
        return loss.item()

    step(), step()
    start, project = (
        copy.deepcopy(model.state_dict()),
        ts.debug(model, x, y, F.cross_entropy, optimizer),
    )
    assert opened == [[project]] and model[0].weight.requires_grad
    log, end = tmp_path / "log.csv", tmp_path / "end.safetensors"
    cli(
        "train",
        "--project",
        project,
        "--resume=pytorch",
        "--steps=3",
        "--log",
        log,
        "--save-weights",
        end,
    )
    assert read_log(log) == pytest.approx([step(), step(), step()], 1e-5)
    want = model.state_dict()
    assert distance(load_file(end), want, want) < 1e-4 * distance(start, want, want)


@pytest.mark.filterwarnings("ignore:The parameter")
@pytest.mark.parametrize("is_optimized", [False, True])
@pytest.mark.parametrize("is_module", [False, True])
def test_debug_treats_the_losss_parameters_as_the_optimiser_does(
    tmp_path, opened, is_optimized, is_module
):
    class Weighted(nn.Module):
        def __init__(self):
            super().__init__()
            self.spread = nn.Parameter(torch.zeros(1))

        def forward(self, output, y):
            return F.mse_loss(output, y) * (-self.spread).exp() + self.spread

    model, weighted, x, y = nn.Linear(4, 4), Weighted(), torch.randn(5, 4), 3 * torch.randn(5, 4)
    loss_fn = weighted if is_module else lambda output, y: weighted(output, y)
    optimizer = torch.optim.Adam([*model.parameters(), *[weighted.spread] * is_optimized], 0.3)

    def step():
        optimizer.zero_grad()
        (loss := loss_fn(model(x), y)).backward()
        optimizer.step()
        return loss.item()

    step(), step(), step()
    project, log = ts.debug(model, x, y, loss_fn, optimizer), tmp_path / "log.csv"
    cli("train", "--project", project, "--resume=pytorch", "--steps=3", "--log", log)
    assert read_log(log) == pytest.approx([step(), step(), step()], 1e-5)


def test_debug_says_what_it_left_behind(opened):
    model, x = nn.Linear(4, 4), torch.randn(5, 4)
    groups = [{"params": [model.weight]}, {"params": [model.bias], "lr": 0.5}]
    optimizers = {
        "groups differ in lr": torch.optim.Adam(groups),
        "nesterov is not taken": torch.optim.SGD(model.parameters(), momentum=0.9, nesterov=True),
        "no RMSprop here": torch.optim.RMSprop(model.parameters()),
    }
    for text, optimizer in [*optimizers.items()] * 2:
        with pytest.warns(ts.Notice, match=text):
            project = ts.debug(model, x, x, F.mse_loss, optimizer)
    assert len(list(project.parents[1].iterdir())) == 4


def test_wheel_works_outside_the_checkout(tmp_path):
    def run(*words, **options):
        subprocess.run([sys.executable, *map(str, words)], check=True, cwd=tmp_path, **options)

    pip = ["-m", "pip", "--quiet", "--disable-pip-version-check"]
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", Path(ts.__file__).parents[1])
    run(*pip, "install", "--no-deps", "--target=site", *tmp_path.glob("*.whl"))
    program = """
import tensorscope as ts, torch
assert ts.__file__.endswith("site/tensorscope/__init__.py")
ts.export(torch.nn.GRUCell(2, 2), torch.ones(3, 2), None, lambda out, y: out.sum(), "m.tscript")
"""
    run("-c", program, env=os.environ | {"PYTHONPATH": str(tmp_path / "site")})
    assert "def gru_step" in (tmp_path / "m.tscript").read_text()
    assert (tmp_path / "site/tensorscope/py.typed").exists()
    assert ts.__version__ in cli("--version").stdout
