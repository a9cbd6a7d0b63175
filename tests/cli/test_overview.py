"""The overview of a checkpoint, and the drift over a folder of them, against NumPy."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

CLI = Path(os.environ["TENSORSCOPE_CLI"]).resolve()
SHAPES = {"net.0.w": (1100, 1000), "net.0.b": (7,), "net.1.w": (3, 7), "net.1.running_var": (3,)}


class Overview(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        random = np.random.default_rng(0)
        self.files = [
            {name: random.standard_normal(shape, "f4") + i for name, shape in SHAPES.items()}
            | {"net.1.count": np.array([10**6, 0])}
            for i in range(3)
        ]
        self.files[2]["net.0.b"][:3] = [np.nan, -np.inf, 0]
        for number, members in zip((5, 10, 100), self.files, strict=True):
            np.savez(self.folder / f"step_{number}.npz", **members)

    def rows(self, *arguments):
        text = subprocess.check_output([CLI, "overview", "--json", *arguments], cwd=self.folder)
        return {row["name"]: row for row in json.loads(text)}

    def test_modules_total_their_floats(self):
        rows = self.rows("step_100.npz")
        for module in ("net.0", "net.1", "net", "net.0.b"):
            own = [self.files[2][name].ravel() for name in SHAPES if name.startswith(module)]
            values = np.concatenate(own).astype("f8")
            finite = values[np.isfinite(values)]
            got = [rows[module][key] for key in ("rms", "min", "max", "bad")]
            want = [
                np.mean(finite**2) ** 0.5,
                finite.min(),
                finite.max(),
                len(values) - len(finite),
            ]
            np.testing.assert_allclose(got, want, 1e-9)
        self.assertEqual((rows["net.1"]["size"], rows["net.1"]["zeros"]), (26, 1 / 26))

    def test_order(self):
        self.assertEqual(
            list(self.rows("step_5.npz", "--depth", "2")), ["net", "net.0", "net.1", ""]
        )
        self.assertEqual(next(iter(self.rows("step_100.npz", "--sort", "-bad"))), "net.0.b")
        self.assertEqual(next(iter(self.rows("step_100.npz", "--sort", "size"))), "net.1.count")

    def test_drift(self):
        rows = self.rows(".", "-o", "drift.svg")
        for row, name in (("net.0.w", "net.0.w"), ("net.1", "net.1.w")):
            weights = [members[name].astype("f8") for members in self.files]
            want = [np.linalg.norm(w - weights[0]) / np.linalg.norm(weights[0]) for w in weights]
            np.testing.assert_allclose(rows[row]["drift"], want, 1e-9)
        self.assertIsNone(rows["net.0"]["drift"][2])
        self.assertIn("Drift", (self.folder / "drift.svg").read_text())

    def test_moments_are_named_only_if_all_fit(self):
        model = {"m.a": np.ones(2), "m.running_mean": np.ones(2), "m.b": np.ones(3)}
        for sizes, want in (((2, 3), "m.b"), ((3, 2), None)):
            state = {f"optimizer.state.{i}.exp_avg": np.ones(n) for i, n in enumerate(sizes)}
            np.savez(self.folder / "a.npz", **model, **state)
            self.assertEqual(self.rows("a.npz")["optimizer.state.1.exp_avg"].get("of"), want)


if __name__ == "__main__":
    unittest.main()
