"""train, runs, inspect, put and graph, as a user runs them; and the project file from outside."""

import contextlib
import io
import os
import re
import runpy
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
from model_maker import USES, make_model

ROOT = Path(__file__).resolve().parents[2]
CLI = Path(os.environ["TENSORSCOPE_CLI"]).resolve()
MODEL = """\
layers = [param(randn(6, 4) * 0.5), param(randn(3, 6) * 0.5)]
def forward(x):
    hidden = x.linear(layers[0]).gelu() + iota(6) * max(0.01, 0)
    return linear(hidden, layers[1])
def loss(output, y):
    return cross_entropy(output, y)
"""
OWN_OPERATIONS = """\
w = param(randn(3, 4))
def forward(x):
    scale = 0.5
    return linear(x[:, ::-1] * scale, w[..., -1::-1])
def loss(output, y):
    image = w.reshape(2, 1, 2, 3)
    parts = [
        w[None, 2:0:-1, ::-3], w[tensor([True, False, True]), ::-2], w[1, 9:-9:-1],
        arange_inclusive(2, 8, 3), arange_inclusive(1.0, 0.0, -0.25), unit_vector(3, 1),
        eye(2, 3, 1), trace(w, 1), diag_mask(w), logn(w.exp(), 3), round_away(w * 3),
        minmax_scale(w, 2, -1), tensor([close_to(w, w * 1.000001), close_to(w, -w)]),
        matvec(w, w), unsqueeze_as(w[0], w), broadcast_along(w[:, 0], w), pad_axes(w, (1, 0)),
        w.dilate((2, 3)), undilate(w, (2, 3)), scale(image, (5, 2)),
        scale(image, (3, 7), "half_pixel"), scale(image, (1, 6), "align_corners", True, 9),
        to_image(image, 0.1, 0.9, True), to_image(image, cols=3), map(w, tanh),
        map_reduce(w, exp, add, dim=(0, 1)), map_reduce(w, sin, mul, 1, True),
    ]
    flat = cat([part.float().flatten() for part in parts])
    return cross_entropy(output, y) + (flat * iota(len(flat)).sin()).sum() / 20
"""
NAMED_INPUTS = """\
w = param(randn(3, 4) * 0.5)
def forward(features, gate, scale=1):
    logits = linear(features * gate, w) * scale
    return {"penalty": w.square().sum(), "hidden": features, "logits": logits}
def loss(output, y):
    return cross_entropy(output["logits"], y) + 0.01 * output["penalty"]
"""
DATA = "--x d.npz:x --y d.npz:y --device cpu"


def read_losses(path):
    return np.genfromtxt(path, delimiter=",", names=True)["loss"]


class Commands(unittest.TestCase):
    def setUp(self):
        os.chdir(self.enterContext(tempfile.TemporaryDirectory()))
        x = np.random.default_rng(0).normal(size=(50, 4)).astype(np.float32)
        np.savez("d.npz", x=x, y=x[:, :3].argmax(1), short=np.zeros(49))
        Path("m.tscript").write_text(MODEL)

    def cli(self, line, status=0, **environment):
        done = subprocess.run(
            [CLI, *shlex.split(line)], capture_output=True, text=True, env=os.environ | environment
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr if status else done.stdout

    def assert_same_weights(self, a, b):
        with np.load(a) as left, np.load(b) as right:
            self.assertEqual(list(left), ["layers.0", "layers.1"])
            for name in left:
                np.testing.assert_array_equal(left[name], right[name])

    def test_resume_branch_and_inspect(self):
        self.cli(
            f"train m.tscript {DATA} --batch 8 --epochs 3 --save-weights whole.npz --log a.csv"
        )
        self.cli(f"train m.tscript {DATA} --batch 8 --steps 9 --project p.tscope")
        Path("d.npz").unlink()
        self.cli("train --project p.tscope --resume run-1 --steps 21 --save-weights resumed.npz")
        self.cli("train --project p.tscope --resume run-1 --at 5 --run b --save-weights b.npz")
        self.assert_same_weights("whole.npz", "resumed.npz")
        self.assert_same_weights("whole.npz", "b.npz")
        self.assertRegex(self.cli("runs p.tscope"), r"\nb +21 .*from run-1 at step 5")

        Path("b.csv").write_text(self.cli("runs p.tscope b"))
        np.testing.assert_array_equal(read_losses("a.csv"), read_losses("b.csv"))
        self.cli("inspect p.tscope b --at 7 -o at.npz")
        with np.load("at.npz") as at:
            self.assertEqual(at["loss"], read_losses("a.csv")[6])
            self.assertEqual(at["x"].shape, (2, 4))
            np.testing.assert_allclose(
                at["layers.1.grad"], at["output.grad"].T @ at["hidden"], 1e-4
            )

    def write_named_inputs(self):
        with np.load("d.npz") as data:
            gate = np.random.default_rng(1).uniform(size=(50, 1)).astype(np.float32)
            np.savez("lr=1.npz", gate=gate, **data)
        Path("m.tscript").write_text(NAMED_INPUTS)
        return "--x gate=lr=1.npz:gate --x features=d.npz:x --y lr=1.npz:y --device cpu"

    def test_named_inputs(self):
        line = f"train m.tscript {self.write_named_inputs()} --batch 8 --no-shuffle"
        test = "--test-x features=d.npz:x --test-y d.npz:y"
        self.cli(f"{line} {test} --test-x gate=lr=1.npz:gate --steps 9 --log a.csv")
        self.cli(f"{line} --steps 4 --project p.tscope")
        self.cli("train --project p.tscope --resume run-1 --steps 9 --x gate=lr=1.npz:gate")
        Path("b.csv").write_text(self.cli("runs p.tscope run-1"))
        np.testing.assert_array_equal(read_losses("a.csv"), read_losses("b.csv"))

        self.cli("inspect p.tscope run-1 --at 2 -o at.npz")
        log = np.genfromtxt("a.csv", delimiter=",", names=True)
        with np.load("at.npz") as at, np.load("lr=1.npz") as data:
            np.testing.assert_array_equal(at["gate"], data["gate"][8:16])
            np.testing.assert_array_equal(at["features"], data["x"][8:16])
            right = at["output.logits"].argmax(1) == at["y"]
            self.assertEqual(log["accuracy"][1], right.mean())
        self.assertGreater(log["test_accuracy"][-1], 0)

        for more, status, message in [
            (f"{line} {test}", 1, "validation needs the input 'gate'"),
            (f"{line} --x gate=d.npz:x", 2, "--x is given twice"),
            (f"{line} --x d.npz:x", 2, "one of the names gate, features"),
            (f"{line} --x scale=d.npz:short", 1, "d.npz:short has 49"),
            (f"{line} --x other=d.npz:x", 1, "no parameter 'other'"),
            (f"train m.tscript {DATA}", 2, "needs --x features=SOURCE"),
            ("train --project p.tscope --resume run-1 --x gate=d.npz:x", 1, "is not the gate"),
        ]:
            with self.subTest(more):
                self.assertIn(message, self.cli(more, status))

    def test_source_with_an_equals_sign(self):
        shutil.copy("d.npz", "lr=1.npz")
        self.cli("train m.tscript --x lr=1.npz:x --y d.npz:y --device cpu")

    def test_accuracy_of_shifted_targets(self):
        np.save("t.npy", np.tile(np.arange(5), (4, 1)))
        Path("m.tscript").write_text(
            "table = param(eye(5).roll(1, 1) * 9)\n"
            "def forward(x): return (table[x], None)\n"
            "def loss(output, y):\n"
            "    return cross_entropy(output[0][:, :-1].reshape(-1, 5), y[:, 1:].reshape(-1))\n"
        )
        self.cli("train m.tscript --x t.npy --y t.npy --split 0.5 --device cpu --log a.csv")
        log = np.genfromtxt("a.csv", delimiter=",", names=True)
        self.assertEqual((log["accuracy"], log["test_accuracy"]), (1, 1))

    def test_branch_with_an_edited_script(self):
        self.cli(f"train m.tscript {DATA} --batch 8 --steps 9 --project p.tscope --log a.csv")
        Path("e.tscript").write_text(MODEL.replace("gelu", "tanh"))
        Path("bad.tscript").write_text(MODEL + "oops")
        self.assertIn(
            "bad.tscript:7:1", self.cli("train bad.tscript --project p.tscope --resume run-1", 1)
        )
        self.cli("train e.tscript --project p.tscope --resume run-1 --at 5 --steps 7")
        run = "'run-1 edit=forward'"
        self.cli(f"train --project p.tscope --resume {run} --steps 9 --log b.csv")
        self.assertEqual(self.cli("runs p.tscope").count("\n"), 3)

        old, new = read_losses("a.csv"), read_losses("b.csv")
        self.assertEqual(list(old == new), [True] * 4 + [False] * 5)
        Path("c.csv").write_text(self.cli(f"inspect p.tscope {run} --at : -e loss"))
        np.testing.assert_array_equal(np.genfromtxt("c.csv", delimiter=",")[1:, 1], new)
        self.assertRegex(self.cli(f"runs p.tscope {run} --diff run-1"), r"\n-.*gelu.*\n\+.*tanh")
        self.assertEqual(self.cli(f"inspect p.tscope {run} --at 2 -e hidden.shape"), "(8, 6)\n")

    def test_frozen_weights_are_stored_once(self):
        frozen = "table = param(randn(1000, 1000))\ntable.requires_grad_(False)\n"
        Path("m.tscript").write_text(frozen + MODEL.replace("iota(6)", "table[3, :6]"))
        for line in "", "--lr 0.1":
            self.cli(f"train m.tscript {DATA} --steps 3 --project p.tscope {line}")
        self.cli("train --project p.tscope --resume run-1 --steps 6 --budget 0")
        self.cli("train --project p.tscope --resume run-1 --steps 9 --log a.csv")
        self.assertLess(Path("p.tscope").stat().st_size, 5e6)
        answer = self.cli("inspect p.tscope run-1 --at 8 -e 'loss.item()'")
        self.assertEqual(float(answer), read_losses("a.csv")[7])

    def test_a_project_takes_no_second_copy_of_the_state(self):
        tables = "tables = [param(ones(1000, 1000)) for i in range(12)]\n"
        model = MODEL.replace("iota(6)", "sum([table[3, :6] for table in tables])")
        Path("m.tscript").write_text(tables + model)
        peaks = []
        for more in "", "--project p.tscope":
            words = shlex.split(f"train m.tscript {DATA} --steps 3 {more}")
            _, status, usage = os.wait4(os.posix_spawn(CLI, [CLI, *words], os.environ), 0)
            self.assertEqual(status, 0)
            peaks.append(usage.ru_maxrss * 1024)
        weights_and_moments = 3 * 12 * 4e6
        self.assertGreater(peaks[0], weights_and_moments)
        self.assertLess(peaks[1] - peaks[0], weights_and_moments / 2)

    def test_steps_before_a_failure_are_filled_in(self):
        Path("m.tscript").write_text(
            "left = tensor(70.0)\n" + MODEL.replace("gelu()", "relu() * left.sub_(1).rsqrt()")
        )
        self.cli(f"train m.tscript {DATA} --steps 60 --project p.tscope")
        self.cli("train --project p.tscope --resume run-1 --steps 99", 1)
        header, *rows = (line.split(",") for line in self.cli("runs p.tscope run-1").splitlines())
        self.assertEqual(len(rows), 69)
        for prefix in "grad_norm/", "dead/", "activation_rms/":
            column = next(i for i, name in enumerate(header) if name.startswith(prefix))
            self.assertTrue(all(row[column] for row in rows[-12:]), prefix)

    def test_threads_change_no_bit(self):
        examples = ROOT / "data/examples"
        data = examples / "fashion-mnist.npz"
        for threads in "13":
            self.cli(
                f"train --preset cnn --x '{data}:test_x' --y '{data}:test_y' --device cpu "
                f"--batch 32 --steps 6 --log {threads}.csv",
                OMP_NUM_THREADS=threads,
            )
        self.assertEqual(Path("1.csv").read_text(), Path("3.csv").read_text())

    def test_interrupt_loses_nothing(self):
        Path("m.tscript").write_text(
            MODEL.replace("    return l", "    print('.' * 99)\n    return l")
        )
        line = f"train m.tscript {DATA} --steps 999999999 --project p.tscope --save-weights cut.npz"
        with subprocess.Popen(
            [CLI, *line.split()], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as training:
            training.stdout.readline()
            self.assertIn("another program", self.cli("put p.tscope a=d.npz:x", 1))
            training.send_signal(signal.SIGINT)
            steps = int(re.search(r"interrupted after step (\d+)", training.communicate()[1])[1])
        self.assertEqual(training.returncode, 1)
        self.assertEqual(self.cli("runs p.tscope run-1").count("\n"), steps + 1)
        self.cli(f"train m.tscript {DATA} --steps {steps} --save-weights whole.npz")
        self.assert_same_weights("cut.npz", "whole.npz")

    def test_non_finite_keeps_the_log(self):
        line = f"train m.tscript {DATA} --optimizer sgd --lr 1e4 --steps 99 --project p.tscope"
        message = self.cli(f"{line} --log a.csv", 1)
        step = int(re.match(r"step (\d+): m.tscript:\d+:\d+: .* made ", message)[1])
        self.assertEqual(len(read_losses("a.csv")), step - 1)
        self.assertIn(message.strip(), self.cli("runs p.tscope"))
        self.cli(f"inspect p.tscope run-1 --at {step} -o bad.dot")
        self.assertIn("color=red", Path("bad.dot").read_text())

    def test_bad_input(self):
        self.cli(f"train m.tscript {DATA} --project p.tscope --run a")
        for line, status, message in [
            ("train m.tscript --x d.npz:x --y d.npz:short", 1, "d.npz:short has 49"),
            (f"train gone.tscript {DATA}", 1, "gone.tscript"),
            (f"train m.tscript {DATA} --lr 0,1", 2, "--lr must be a number"),
            (f"train m.tscript {DATA} --steps 1 --epochs 1", 2, "not both"),
            (f"train m.tscript {DATA} --save-weights w.npy", 2, ".safetensors"),
            (f"train m.tscript {DATA} --steps 999999999 --log no/a.csv", 1, "no/a.csv"),
            (f"train m.tscript {DATA} --init d.npz", 1, "no 'layers.0'"),
            (f"train m.tscript {DATA} --project p.tscope --run a", 1, "already is a run 'a'"),
            (f"train m.tscript {DATA} --project d.npz", 1, "not a Tensorscope project"),
            ("train --project p.tscope --resume b", 1, "the project has a"),
            ("train --project p.tscope --resume a --x d.npz:y", 1, "a replay would be wrong"),
            ("inspect p.tscope a --at 3 -o o.npz", 1, "no step 3"),
            ("runs gone.tscope", 1, "gone.tscope"),
            ("put new.tscope a=d.npz:x b=gone.npy", 1, "gone.npy"),
            ("put new.tscope d.npz", 2, "NAME=SOURCE"),
            ("graph -e 3 -o g.svg", 1, "not int"),
        ]:
            with self.subTest(line):
                self.assertIn(message, self.cli(line, status))
        self.assertEqual(sorted(os.listdir()), ["d.npz", "m.tscript", "p.tscope"])

    def test_graph(self):
        for extension, mark in [("svg", b"<svg"), ("png", b"PNG"), ("dot", b"matmul")]:
            self.cli(f"graph -e '(x @ x.T).relu()' x=d.npz:x -o g.{extension} --device cpu")
            self.assertIn(mark, Path(f"g.{extension}").read_bytes())

    def export_to_pytorch(self):
        self.cli(f"train m.tscript {DATA} --steps 0 --save-weights start.npz")
        self.cli(
            f"train m.tscript {DATA} --project p.tscope --steps 10 --batch 16 --split 0.2 "
            "--lr 0.05 --schedule cosine --horizon 30 --warmup 3 --clip 0.5 --weight-decay 0.01"
        )
        self.cli(
            "train --project p.tscope --resume run-1 --steps 25 --optimizer sgd --momentum 0.8 "
            "--batch 7 --seed 5 --log ours.csv"
        )
        self.cli("runs p.tscope run-1 -o exported.py")
        return Path("exported.py").read_text()

    def test_export_is_python(self):
        program = self.export_to_pytorch()
        self.assertIn(MODEL, program)
        self.assertLessEqual({"linear", "max", "iota"}, set(compile(program, "", "exec").co_names))
        self.assertIn('\n_operation("gelu")\n', program)

    def test_export_gives_the_same_losses(self):
        for model in MODEL, OWN_OPERATIONS:
            Path("m.tscript").write_text(model)
            Path("p.tscope").unlink(missing_ok=True)
            self.export_to_pytorch()
            line = f"exported.py {DATA} --init start.npz --log theirs.csv"
            subprocess.run([sys.executable, *line.split()], check=True)
            np.testing.assert_allclose(read_losses("theirs.csv"), read_losses("ours.csv"), 1e-5)

    def test_export_with_named_inputs(self):
        data = self.write_named_inputs()
        self.cli(f"train m.tscript {data} --steps 0 --save-weights start.npz")
        self.cli(f"train m.tscript {data} --steps 4 --split 0.2 --project p.tscope --log ours.csv")
        self.cli("runs p.tscope run-1 -o exported.py")
        line = f"exported.py {data} --init start.npz --log theirs.csv"
        subprocess.run([sys.executable, *line.split()], check=True)
        np.testing.assert_allclose(read_losses("theirs.csv"), read_losses("ours.csv"), 1e-5)

    def test_export_of_generated_models(self):
        """They start from saved weights, and are validated, which must leave their state alone."""
        for seed in range(len(USES)):
            Path("m.tscript").write_text(make_model(seed))
            line = f"train m.tscript {DATA} --batch 16 --split 0.2 --lr 0.02"
            start = "--init start.npz" if seed % 2 else ""
            self.cli(f"{line} --steps 1 --save-weights start.npz")
            self.cli(
                f"{line} {start} --steps 9 --project p.tscope --run r{seed} --log ours.csv "
                "--save-weights ours.npz"
            )
            self.cli(f"runs p.tscope r{seed} -o exported{seed}.py")
            line = f"exported{seed}.py {DATA} {start} --log theirs.csv --save-weights theirs.npz"
            with self.subTest(seed), mock.patch("sys.argv", line.split()):
                with contextlib.redirect_stdout(io.StringIO()):
                    runpy.run_path(f"exported{seed}.py", run_name="__main__")
                np.testing.assert_allclose(read_losses("theirs.csv"), read_losses("ours.csv"), 1e-3)
                with np.load("ours.npz") as ours, np.load("theirs.npz") as theirs:
                    self.assertEqual(sorted(theirs), sorted(ours))

    def test_resuming_moves_the_horizon(self):
        line = "train --project p.tscope --resume run-1"
        self.cli(f"train m.tscript {DATA} --project p.tscope --lr 1 --schedule linear --steps 4")
        self.cli(f"{line} --at 5 --run kept --steps 8 --horizon 4 --log kept.csv")
        self.cli(f"{line} --steps 8 --log moved.csv")
        for log, rates in ("kept", [0, 0, 0, 0]), ("moved", [0.5, 0.375, 0.25, 0.125]):
            logged = np.genfromtxt(f"{log}.csv", delimiter=",", names=True)["lr"]
            self.assertEqual(logged.tolist(), [1, 0.75, 0.5, 0.25, *rates])

    def test_the_documented_reader(self):
        names = {}
        page = (ROOT / "docs/project-file.md").read_text()
        exec(re.search(r"```python\n(.*?)```", page, re.S)[1], names)
        big = np.arange(3_000_000, dtype=np.int32).reshape(3, -1)
        np.save("big.npy", big)
        self.cli("put p.tscope small=d.npz:y big=big.npy")
        np.testing.assert_array_equal(names["read_tensor"]("p.tscope", "big"), big)

    def test_format_1_opens_whole(self):
        """The file was written by the first release, and is never written again."""
        shutil.copy(ROOT / "tests/project/format-1.tscope", "old.tscope")
        self.cli(
            "eval --device cpu -e 'save(\"t.npz\", a=a, b=b)' a=old.tscope:grid b=old.tscope:odd"
        )
        with np.load("t.npz") as saved:
            np.testing.assert_array_equal(saved["a"], np.arange(6).reshape(2, 3))
            np.testing.assert_array_equal(saved["b"], np.float32([np.nan, -np.inf, 0.5]))
        self.assertRegex(
            self.cli("runs old.tscope"), r"(?s)first +12 .*slower +12 .*first at step 7"
        )

        # Other kernels may round differently, but the checkpoints must lead to the same place.
        self.cli("runs old.tscope slower -o logged.csv")
        self.cli("train --project old.tscope --resume slower --at 3 --run again --log again.csv")
        np.testing.assert_allclose(
            read_losses("again.csv")[:7], read_losses("logged.csv")[:7], 1e-4
        )
        self.cli("inspect old.tscope slower --at 12 -o at.npz")
        with np.load("at.npz") as at:
            np.testing.assert_allclose(at["loss"], read_losses("logged.csv")[11], 1e-4)
        self.cli("train --project old.tscope --resume slower --steps 14")


if __name__ == "__main__":
    unittest.main()
