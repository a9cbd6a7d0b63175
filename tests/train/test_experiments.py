"""Own metrics, sweeps, predictions, TensorBoard logs and torchrun, as a user runs them."""

import contextlib
import csv
import os
import shlex
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import event_files as events
import numpy as np

CLI = Path(os.environ["TENSORSCOPE_CLI"]).resolve()
DATA = "--x d.npz:x --y d.npz:y --device cpu --project p.tscope"
TRACKING = """\
w = param(randn(3, 4) * 0.5)
def forward(x):
    for i in range(3):
        track(turn=i)
    return linear(x, w)
def loss(output, y):
    value = cross_entropy(output, y)
    track(double=2 * value, at=step, size=len(y))
    return value
"""
NORMED = """\
state_dict = {"a.weight": param(randn(6, 4)), "mean": zeros(6), "var": ones(6)}
state_dict["b.weight"] = param(randn(3, 6))
state_dict["tied.weight"] = state_dict["b.weight"]
w = state_dict
@module("a")
def first(x):
    return batch_norm(linear(x, w["a.weight"]), w["mean"], w["var"], training=training).tanh()
def forward(x):
    return linear(first(x), w["b.weight"])
def loss(output, y):
    track(top=output.amax(1).mean(), at=step)
    return cross_entropy(output, y)
"""


def read_columns(text):
    rows = list(csv.DictReader(text.splitlines()))
    return {name: [(int(r["step"]), float(r[name])) for r in rows if r[name]] for name in rows[0]}


class Experiments(unittest.TestCase):
    def setUp(self):
        os.chdir(self.enterContext(tempfile.TemporaryDirectory()))
        self.x = np.random.default_rng(0).normal(size=(50, 4)).astype(np.float32)
        np.savez("d.npz", x=self.x, y=self.x[:, :3].argmax(1))
        Path("m.tscript").write_text(TRACKING)

    def cli(self, line, status=0):
        done = subprocess.run([CLI, *shlex.split(line)], capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        self.said = done.stderr
        return done.stdout

    def log(self, run):
        return read_columns(self.cli(f"runs p.tscope '{run}'"))

    def listed(self, flags=""):
        lines = self.cli(f"runs p.tscope {flags}").splitlines()[1:]
        return [line.split("  ")[0] for line in lines]

    def test_own_metrics(self):
        self.cli(f"train m.tscript {DATA} --batch 8 --steps 5 --split 0.2 --run r")
        log = self.log("r")
        self.assertEqual(log["double"], [(n, 2 * loss) for n, loss in log["loss"]])
        self.assertEqual(log["at"], [(n, n) for n in range(1, 6)])
        self.assertEqual(log["turn"][0], (1, 1))
        self.assertEqual((log["test_at"], log["test_size"]), ([(5, 5)], [(5, 6.8)]))

        Path("m.tscript").write_text("step = 7\n" + TRACKING.replace("size=", "accuracy="))
        self.cli(f"train m.tscript {DATA} --batch 8 --steps 2 --run own")
        self.assertEqual(
            (self.log("own")["at"][1], self.log("own")["accuracy"][1]), ((2, 7), (2, 8))
        )
        for new, message in ("loss=step", "rename 'loss'"), ("at=output", "add .mean()"):
            Path("m.tscript").write_text(TRACKING.replace("at=step", new))
            self.cli(f"train m.tscript {DATA}", 1)
            self.assertRegex(self.said, "m.tscript:8:.*track: ")
            self.assertIn(message, self.said)

    def test_regression_is_measured_in_the_targets_units(self):
        y = self.x[:, :2] * [1, 300] + [5, 9000]
        np.savez("d.npz", x=self.x, y=y)
        self.cli(
            f"train --preset linear {DATA} --test-x d.npz:x --test-y d.npz:y --batch 16 --run r"
        )
        self.cli("predict p.tscope r --x d.npz:x -o out.npy")
        errors, log = np.load("out.npy") - y, self.log("r")
        np.testing.assert_allclose(log["test_mae"][0][1], abs(errors).mean(), 1e-4)
        np.testing.assert_allclose(log["test_rmse"][0][1], (errors**2).mean() ** 0.5, 1e-4)

    def test_sweep_goes_on_after_a_failure_and_groups_by_seed(self):
        grid = "--sweep lr=1e38,0.1 --sweep seed=0..2 --optimizer sgd --momentum 9"
        self.cli(f"train m.tscript {DATA} --steps 6 --run s {grid} --log l.csv", 1)
        self.assertIn("3 of 6 runs failed", self.said)
        self.assertTrue(Path("l lr=0.1 seed=2.csv").exists())
        good = [f"s lr=0.1 seed={seed}" for seed in range(3)]
        self.assertEqual(self.listed("--filter 'lr < 1'"), good)
        self.assertEqual(self.listed("s --filter 'done seed!=1' --sort=-seed"), good[::-2])

        self.cli("runs p.tscope 's lr=0.1' --metric loss -o means.csv")
        rows = list(csv.DictReader(Path("means.csv").read_text().splitlines()))
        losses = np.array([[loss for _, loss in self.log(name)["loss"]] for name in good])
        self.assertEqual({(row["group"], row["runs"]) for row in rows}, {("s lr=0.1", "3")})
        np.testing.assert_allclose([float(row["mean"]) for row in rows], losses.mean(0))
        np.testing.assert_allclose([float(row["std"]) for row in rows], losses.std(0, ddof=1))

        self.cli(
            "train --project p.tscope --resume 's lr=0.1 seed=0' --at 3 --run b --sweep lr=0.1,0"
        )
        self.assertEqual(self.log("b lr=0.1")["loss"], self.log(good[0])["loss"])
        for bad in "seed=1,1", "seed=0..5000", "speed=1", "lr", "lr=fast":
            self.cli(f"train m.tscript {DATA} --sweep {bad}", 2)

    def test_interrupted_sweep_is_taken_up(self):
        slow = TRACKING + "def forward(x):\n    print('going')\n    return linear(x, w)\n"
        Path("m.tscript").write_text(slow)
        line = f"train m.tscript {DATA} --steps 30000 --run s --sweep seed=0,1"
        with subprocess.Popen(
            [CLI, *line.split()], stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as p:
            p.stdout.readline()
            p.send_signal(signal.SIGINT)
            self.assertIn(b"--queue goes on", p.communicate()[1])
        self.assertEqual(self.listed("--filter queued"), ["s seed=0", "s seed=1"])
        self.cli("train --project p.tscope --queue")
        self.assertEqual(self.listed("--filter 'done steps=30000'"), ["s seed=0", "s seed=1"])
        self.assertNotIn("going", self.cli(line))
        self.cli(line + " --lr 1", 1)
        self.assertIn("another name", self.said)

    def test_predictions(self):
        Path("m.tscript").write_text(
            "w = param(randn(3, 4))\n"
            "def forward(a, b):\n"
            "    scores = dropout(linear(a, w), 0.5, training)\n"
            "    return dict(sum=a + b, logits=scores, lone=w.sum())\n"
            "def loss(output, y):\n"
            "    return cross_entropy(output['logits'], y)\n"
        )
        named = DATA.replace("--x d.npz:x", "--x a=d.npz:x --x b=d.npz:x")
        self.cli(f"train m.tscript {named} --batch 8 --steps 5 --run r")
        self.cli("inspect p.tscope r --at 3 -o at.npz")
        np.save("new.npy", -self.x[:21].astype(float))
        self.cli("predict p.tscope r --x b=new.npy --x a=new.npy --at 3 -o out.npz")
        with np.load("out.npz") as out, np.load("at.npz") as at:
            self.assertEqual(list(out), ["sum", "logits"])
            np.testing.assert_allclose(out["logits"], -self.x[:21] @ at["w"].T, 1e-5, 1e-6)
        self.cli("predict p.tscope r --x b=new.npy --x a=new.npy -o out.npy")
        self.assertEqual(np.load("out.npy").shape, (21, 3))
        self.cli("predict p.tscope r --x a=new.npy -o out.npy", 2)
        self.cli("predict p.tscope r --x a=new.npy --x b=d.npz:x -o out.npy", 1)
        self.assertIn("has 50 samples", self.said)

    def test_predictions_take_a_tables_columns_and_words_by_name(self):
        Path("x.csv").write_text("size,kind\n1,cat\n2,dog\n3,eel\n")
        Path("new.csv").write_text("kind,note,size\neel,0,3\ndog,0,2\n")
        np.save("y.npy", [0, 1, 0])
        self.cli("train --preset linear --x x.csv --y y.npy --project p.tscope --run r")
        self.cli("predict p.tscope r --x x.csv -o all.npy")
        self.cli("predict p.tscope r --x new.csv -o new.npy")
        np.testing.assert_allclose(np.load("new.npy"), np.load("all.npy")[[2, 1]], 1e-6)

        Path("x.csv").write_text("size,kind\n1,cat\n2,dog\n3,eel\n4,ant\n")
        self.cli("train --project p.tscope --resume r --run branch")
        self.cli("predict p.tscope branch --x new.csv -o later.npy")
        np.testing.assert_array_equal(np.load("later.npy"), np.load("new.npy"))

        with contextlib.closing(sqlite3.connect("p.tscope")) as db, db:
            db.execute("DELETE FROM texts WHERE kind = 'input-columns'")
        self.cli("predict p.tscope r --x new.csv -o older.npy", 1)
        self.assertIn("has not kept their codes", self.said)
        Path("codes.csv").write_text("size,kind\n3,2\n2,1\n")
        self.cli("predict p.tscope r --x codes.csv -o older.npy")
        self.assertIn("taken in their order", self.said)
        Path("x.csv").write_text("size,kind\n1,cat\n2,dog\n3,eel\n")
        self.cli("predict p.tscope r --x new.csv -o older.npy")
        np.testing.assert_array_equal(np.load("older.npy"), np.load("new.npy"))

    def test_a_column_is_the_target(self):
        Path("t.csv").write_text("size,kind,legs\n1,cat,4\n2,hen,2\n3,eel,0\n")
        Path("u.csv").write_text("kind,legs,size\nhen,2,5\n")
        data = "--x t.csv --y t.csv:kind --test-x u.csv --test-y u.csv:kind"
        self.cli(f"train --preset linear {data} --project p.tscope --run r --steps 2")
        self.assertIn("t.csv:kind is the target, so it is left out", self.said)
        self.cli("inspect p.tscope r --at 1 -o at.npz")
        with np.load("at.npz") as at:
            rows = sorted(np.column_stack([at["x"], at["y"]]).tolist())
        self.assertEqual(rows, [[1, 4, 0], [2, 2, 2], [3, 0, 1]])
        self.cli("predict p.tscope r --x u.csv -o out.npy")
        self.assertEqual(np.load("out.npy").shape, (1, 3))

    def test_sweep_refuses_another_start(self):
        for name in "a", "b":
            np.savez(name, w=np.full((3, 4), ord(name), "f4") / 100)
        line = f"train m.tscript {DATA} --steps 5 --run s --sweep seed=0,1"
        for flag, status in ("--init a.npz", 0), ("--init b.npz", 1), ("", 1), ("--init a.npz", 0):
            self.cli(f"{line} {flag}", status)
        line = "train --project p.tscope --run b --sweep lr=0.1,0.2"
        for seed, at, status in (0, 2, 0), (0, 4, 1), (0, 2, 0):
            self.cli(f"{line} --resume 's seed={seed}' --at {at}", status)

    def test_an_edit_tells_what_it_does_not_change(self):
        Path("m.tscript").write_text("heat = rand(1) + 1\n" + TRACKING)
        self.cli(f"train m.tscript {DATA} --steps 4 --run r")
        Path("m.tscript").write_text("heat = ones(1) * 100\n" + TRACKING)
        self.cli("train m.tscript --project p.tscope --resume r --at 3 --run e")
        self.assertIn("whatever the script now says: heat\n", self.said)
        self.cli("runs p.tscope r -o r.py")
        self.assertEqual(self.said, "")
        self.cli("runs p.tscope e -o e.py")
        self.assertIn("another script before step 3", self.said)

        np.save("y.npy", self.x[:, :3].argmax(1).astype("i4"))
        line = [sys.executable, "e.py", "--device", "cpu", "--y", "y.npy", "--x", "d.npz:x"]
        self.assertIn("before step 3", subprocess.check_output(line, text=True))

    def test_tensorboard(self):
        def write(name, *records):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(b"".join(records))

        loss = [events.scalar(n, "Loss/train", n) for n in range(1, 7)]
        loss[1] = loss[1][:20] + b"?" + loss[1][21:]
        write(
            "log/events.out.tfevents.99.host",
            *loss,
            *(events.scalar(0, "stepless", n) for n in (3, 1, 2)),
            events.tensor(4, "double", 2, 4, events.doubles([0.1]), "scalars"),
            events.tensor(2, "double", 9, 10, -7),
            events.tensor(1, "note", 7, 8, b"text", "text"),
            events.histogram(1, "w", 0.0, 32.0, [1, 31, 1e9], [1, 0, 3]),
            events.tensor(2, "w", 2, 4, events.doubles([0, 1, 1, 1, 2, 1]), "histograms"),
        )
        write(
            "log/events.out.tfevents.100.host", events.scalar(5, "Loss/train", np.inf), loss[5][:-3]
        )
        write("log/seed_1/events.out.tfevents.1", events.scalar(1, "Loss/train", 2))
        write("log/seed_2/events.out.tfevents.1", events.scalar(1, "Loss/train", 4))
        for _ in "once", "again":
            self.cli("runs p.tscope t --import log")
        self.assertRegex(self.said, r"99.host: a record is damaged, at byte \d+; the rest is kept")
        self.assertEqual(self.listed(), ["t", "t/seed_1", "t/seed_2"])
        log = self.log("t")
        self.assertEqual(list(log), ["step", "loss", "stepless", "double", "Loss/train"])
        self.assertEqual(log["Loss/train"], [(1, 1), (3, 3), (4, 4), (5, np.inf)])
        self.assertEqual(log["stepless"], [(0, 3), (0, 1), (0, 2)])
        self.assertEqual(log["double"], [(2, -7), (4, 0.1)])
        self.cli("runs p.tscope 't/*' -o means.csv")
        self.assertIn("t,loss,1,2,3.0,", Path("means.csv").read_text())

        with contextlib.closing(sqlite3.connect("p.tscope")) as db:
            (blob,) = db.execute("SELECT data FROM metrics WHERE name = 'histogram/w'").fetchone()
        rows = np.frombuffer(blob).reshape(2, -1)
        np.testing.assert_array_equal(rows[0], [0, 32, 0.25, *[0] * 30, 0.75])
        np.testing.assert_array_equal(rows[1], [0, 2, *[1 / 32] * 32])
        Path("empty").mkdir()
        self.cli("runs p.tscope --import empty", 1)

    def test_torchrun_gives_our_losses(self):
        """An epoch is 13 + 13 + 13 + 1 samples, so one process is left without any."""
        Path("m.tscript").write_text(NORMED.replace("=training", "=training and step % 4 > 0"))
        self.cli(f"train m.tscript {DATA} --steps 0 --run start --save-weights start.npz")
        self.cli(f"train m.tscript {DATA} --batch 13 --split 0.2 --steps 9 --lr 0.05 --run r")
        self.cli("runs p.tscope r -o r.py")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        launch = "-m torch.distributed.run --nproc_per_node 2"
        launch += f" --master_addr 127.0.0.1 --master_port {port}"
        # PyTorch 1.13 cannot parse its own defaults for these under Python 3.11.
        quiet = "-r 1 -t 1"
        line = f"{launch} {quiet} r.py --x d.npz:x --y d.npz:y --init start.npz --device cpu"
        done = subprocess.run(
            [sys.executable, *line.split()],
            capture_output=True,
            text=True,
            env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.cli("runs p.tscope theirs --import r-log")
        ours, theirs = self.log("r"), self.log("theirs")
        for name in "loss", "top", "at", "test_loss", "test_top":
            np.testing.assert_allclose(theirs[name], ours[name], 2e-4, err_msg=name)
        self.assertIn("tied.weight", self.cli("info r-log/checkpoints/step_000009.pt"))


if __name__ == "__main__":
    unittest.main()
