"""The package, as pip installs it. tests/cli/python.bats runs this, in a folder with some fixtures."""

import copy
import json
import os
import pathlib
import pickle
import shutil
import sys
import unittest
from unittest import mock

import fatscope

SCHEMAS = pathlib.Path(__file__).resolve().parents[2] / "schema"
OLD, NEW = "libdemo.so", pathlib.Path("libdemo-next.so")


class PackageTest(unittest.TestCase):
    def test_a_no_is_a_result_that_is_false_and_says_why(self):
        result = fatscope.check(OLD, gpu="GTX 1080")
        self.assertEqual((result.ok, bool(result), result.verdict, result.status), (False, False, "none", 1))
        self.assertEqual(result.causes[0].kind, result["causes"][0]["kind"])
        self.assertIn(result.causes[0].message, repr(result))
        self.assertEqual(str(pickle.loads(pickle.dumps(copy.deepcopy(result)))), str(result))

    def test_gpus_may_be_given_as_python_has_them(self):
        for gpu, wanted in (8.6, ["8.6"]), ((8, 6), ["8.6"]), (["T4", "A100"], ["7.5", "8.0"]):
            self.assertEqual([row.gpu for row in fatscope.check([OLD], gpu=gpu, driver=580).gpus], wanted)

    def test_flags_are_keywords(self):
        self.assertTrue(fatscope.check(OLD, gpu="8.0", no_jit=False))
        self.assertFalse(fatscope.check(OLD, gpu="8.0", no_jit=True))
        self.assertTrue(fatscope.diff(OLD, NEW, fail_on="growth=10"))
        self.assertFalse(fatscope.diff(OLD, NEW, fail_on=["growth=10", "lost-gpu"]))

    def test_no_device_code_is_no_yes(self):
        for result in fatscope.check("cpu-only.so", gpu="T4"), fatscope.summary("cpu-only.so"):
            self.assertEqual((result.ok, result.status), (False, 3))
            self.assertIn("no device code", str(result))

    def test_bad_input_raises(self):
        pathlib.Path("cut.so").write_bytes(pathlib.Path(OLD).read_bytes()[:9000])
        for paths, options, kind in (
            ("absent", {}, "io"),
            ("cut.so", {}, "damaged"),
            (OLD, {"misspelt": 1}, "usage"),
            (OLD, {"driver": "soon"}, "usage"),
            ([], {}, "usage"),
            (None, {}, "usage"),
            ("a\0b", {}, "io"),
        ):
            with self.assertRaises(fatscope.Error) as caught:
                fatscope.check(paths, gpu="T4", **options)
            self.assertEqual(pickle.loads(pickle.dumps(caught.exception)).kind, kind, caught.exception)

    def test_a_crash_is_an_error(self):
        with mock.patch("fatscope._commands.find_program", lambda: sys.executable):  # a test double
            self.assertRaises(fatscope.Error, fatscope.summary, OLD)

    @unittest.skipIf(os.name == "nt", "no file has such a name")
    def test_a_name_stays_a_name(self):
        shutil.copy(OLD, "--help \x1b[2J")
        self.assertIn("--help \\x1b[2J: sm_35", str(fatscope.summary("--help \x1b[2J")))

    def test_each_result_has_the_keys_of_its_schema(self):
        results = [
            fatscope.check(OLD, gpu="T4"),
            fatscope.verify(OLD, arch="sm_90"),
            fatscope.diff(OLD, NEW),
            fatscope.summary(OLD),
            fatscope.kernels(OLD, gpu="T4", kernel="sum"),
            fatscope.size(OLD, under="18K"),
            fatscope.prune("lz4.fatbin", gpu="T4", output="lean/"),
        ]
        for result in results:
            self.assertGreater(str(result).count("\n"), 0)
            pathlib.Path(type(result).__name__.lower() + ".json").write_text(json.dumps(result))
        for kind in fatscope.Result.__subclasses__():
            schema = json.loads((SCHEMAS / f"{kind.__name__.lower()}.schema.json").read_text())
            declared = {*kind.__annotations__, *fatscope.Result.__annotations__}
            self.assertEqual(declared - {"ok"}, set(schema["properties"]) - {"ok", "error"})
        self.assertIsNone(results[5].duplicates)
        self.assertRaises(AttributeError, getattr, results[5], "misspelt")


unittest.main()
