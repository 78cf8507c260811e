import os
import subprocess
from pathlib import Path

import clexp
import numpy as np
import pandas
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from support import IMAGE, InEmptyFolder, computed, study

SPEC = study(
    noisy={"algorithm": "noise", "sigma": 0.1},
    blur={"algorithm": "gaussian", "input": "noisy", "sweep": {"sigma": np.arange(1, 3)}, "metrics": ["rmse"]},
)


class Run(InEmptyFolder):
    def test_a_change_reruns_only_what_it_affects(self):
        first = clexp.run(SPEC, data={"scan": IMAGE})
        self.assertEqual(computed(first), ["noisy", "blur", "blur"])
        second = clexp.run(first, set={"blur.sigma": 3})
        self.assertEqual(computed(second), ["blur"])
        self.assertEqual(second.select("blur", sigma=1), [])
        blurred = second.select("blur", {"blur.sigma": 3})[0]["out"]
        self.assertIsInstance(blurred, np.memmap)
        assert_allclose(blurred, ndimage.gaussian_filter(second.select("noisy")[0]["out"], 3), atol=1e-5)
        self.assertEqual(len(first.select("blur", {"noisy.sigma": 0.1}, sigma=[2])[0]["out"]), len(IMAGE))
        self.assertRaisesRegex(clexp.Error, "no column or parameter 'sigm'", first.select, "blur", sigm=1)
        self.assertRaisesRegex(clexp.Error, "no step 'blr'", first.select, "blr")

    def test_memory_bounds_a_case(self):
        spec = {"dataset": {"v": {"generate": "ramp", "shape": [64, 64, 64]}}, "step": {"blur": {"algorithm": "gaussian", "sigma": 0.5}}}
        whole, cut = (clexp.run(spec, device="host", out=f"in{memory}", memory=memory).select("blur")[0] for memory in (None, "2MiB"))
        assert_array_equal(cut["out"], whole["out"])
        self.assertIn('"slabs"', Path("in2MiB/index.json").read_text())

    def test_an_array_counts_by_its_content(self):
        scan = IMAGE.copy()
        first = clexp.run(SPEC, data={"scan": scan, "other": IMAGE})
        self.assertEqual(computed(clexp.run(SPEC, data={"scan": np.asfortranarray(scan).astype(">f4"), "other": IMAGE})), [])
        scan[3, 4] = 9
        second = clexp.run(SPEC, data={"scan": scan, "other": IMAGE})
        self.assertEqual({case.columns["dataset"] for case in second if not case.record.get("cached")}, {"scan"})
        self.assertGreater(second.select("noisy", dataset="scan")[0]["out"][3, 4], 8)
        self.assertRaisesRegex(clexp.Error, "a later run has replaced", lambda: first.select("noisy", dataset="scan")[0]["out"])
        assert_array_equal(*(results.select("noisy", dataset="other")[0]["out"] for results in (first, second)))
        self.assertEqual(len(os.listdir("results/notebook/given")), 2)
        subprocess.run(["exp", "reproduce", "results/notebook"], check=True, capture_output=True)

    def test_another_folder_gets_the_same_noise_and_its_own_arrays(self):
        first = clexp.run(SPEC, data={"scan": IMAGE}, out="a")
        second = clexp.run(first, out="b/c")
        assert_array_equal(first[0]["out"], second[0]["out"])
        clexp.run(SPEC, data={"scan": IMAGE + 1}, out="a")
        self.assertEqual(computed(clexp.run(second)), [])
        self.assertRaisesRegex(clexp.Error, "give it again", clexp.run, first)

    def test_arrays_replace_a_source_and_pair_by_label(self):
        Path("s.toml").write_text("""devices = ["host"]
            dataset.scans = { sample = "camera", crop = [8, 8] }
            dataset.truths.crop = [8, 8]
            step.same = { algorithm = "convolve", filter = [[1]], input = "scans", metrics = ["rmse"], against = "truths" }""")
        scans = {"08": IMAGE, "=b": IMAGE + 1}
        results = clexp.run("s.toml", data={"scans": scans, "truths": {"=b": IMAGE + 1, "08": IMAGE + 2}})
        self.assertEqual(results.folder, Path("results/s").resolve())
        self.assertEqual(results[0]["out"].shape, (8, 8))
        self.assertEqual(dict(zip(results.frame["item"], results.frame["rmse"].round(4))), {"08": 2, "=b": 0})

    def test_the_frame_is_results_csv(self):
        results = clexp.run(SPEC, data={"scan": IMAGE}, set={"seeds": [2**62 + 1], "timing.samples": 1})
        written = pandas.read_csv(results.folder / "results.csv", dtype={"id": str})
        self.assertEqual(list(results.frame), list(written))
        for name in "id", "seed", "blur.sigma", "rmse", "kernel_ms", "path":
            pandas.testing.assert_series_equal(results.frame[name], written[name])
            pandas.testing.assert_series_equal(clexp.load(results.folder).frame[name], written[name])

    def test_results_show_their_own_run_and_text_stays_text(self):
        first = clexp.run({**SPEC, "title": '<script>"é\x7f'}, data={"scan": IMAGE})
        clexp.run({**SPEC, "title": "Later"}, data={"scan": IMAGE + 1})
        self.assertNotIn("data:image/png", first._repr_html_().partition("Step noisy")[2].partition("Step blur")[0])
        self.assertNotIn("Later", first._repr_html_())
        html = clexp.run(first, data={"scan": IMAGE})._repr_html_()
        for part in "&lt;script&gt;&#34;é", "data:image/png", "<table>":
            self.assertIn(part, html)
        self.assertNotIn("<script", html)

    def test_a_mistake_leaves_no_folder(self):
        for message, spec, options in [
            ("notebook:2: step.a.algorithm.*gausian", "[step.a]\nalgorithm = 'gausian'", {"data": {"scan": IMAGE}}),
            ("missing.toml", "missing.toml", {}),
            ("sigm", SPEC, {"data": {"scan": IMAGE}, "set": {"blur.sigm": 1}}),
            ("blur.sigma is None", SPEC, {"set": {"blur.sigma": None}}),
            ("cannot name a file", SPEC, {"data": {"scan": {"a": IMAGE, "../b": IMAGE}}}),
            ("not a function", SPEC, {"functions": {"f": 3}}),
            ("the spec is a int", 3, {}),
        ]:
            with self.subTest(message):
                self.assertRaisesRegex(clexp.Error, message, clexp.run, spec, **options)
                self.assertEqual(os.listdir(), [])
        self.assertRaisesRegex(clexp.Error, "no results folder", clexp.load, ".")

    def test_a_folder_of_other_files_is_left_alone(self):
        os.makedirs("mine/given")
        Path("mine/given/notes").write_text("mine")
        self.assertRaisesRegex(clexp.Error, "no results folder", clexp.run, SPEC, data={"scan": IMAGE}, out="mine")
        self.assertEqual(os.listdir("mine/given"), ["notes"])
