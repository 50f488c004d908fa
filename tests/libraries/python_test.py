"""Usage: python_test.py RELIEF_EXECUTABLE. Tests the installed package against the command-line tool."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
from importlib import metadata, resources
from pathlib import Path

import numpy as np
from PIL import Image

import relief

EXECUTABLE = sys.argv.pop(1)


def make_waves(rows=48, columns=64):
    """Returns heights in texels, and their normals in the OpenGL convention."""
    y, x = np.mgrid[:rows, :columns]
    a, b = 2 * np.pi / columns, 4 * np.pi / rows
    phase = a * x + b * y
    normals = np.dstack([-3 * a * np.cos(phase), 3 * b * np.cos(phase), np.ones(x.shape)])
    return 3 * np.sin(phase), normals / np.linalg.norm(normals, axis=2, keepdims=True) / 2 + 0.5


class PackageTest(unittest.TestCase):
    def setUp(self):
        temp_directory = tempfile.TemporaryDirectory()
        self.addCleanup(temp_directory.cleanup)
        os.chdir(temp_directory.name)
        self.expected_heights, self.float_normals = make_waves()
        self.normals = np.round(self.float_normals * 255).astype(np.uint8)
        Image.fromarray(self.normals).save("wall_normal.png")

    def assert_same_file(self, first, second):
        self.assertEqual(Path(first).read_bytes(), Path(second).read_bytes())

    def test_is_typed_and_versioned(self):
        self.assertTrue((resources.files(relief) / "py.typed").is_file())
        self.assertEqual(relief.__version__, metadata.version("relief"))

    def test_heights_match_analytic_surface(self):
        directx_normals = self.float_normals * [1, -1, 1] + [0, 1, 0]
        big_endian = np.round(self.float_normals * 65535).astype(">u2")
        for normals, green in (np.asfortranarray(self.normals), "up"), (directx_normals, "down"), (big_endian, "up"):
            result = relief.height_from_normal(normals)
            self.assertEqual((result.green, result.edge), (green, "wrap"))
            self.assertAlmostEqual(result.depth, 6 / 64, delta=0.002)
            np.testing.assert_allclose(np.asarray(result) / 65535, self.expected_heights / 6 + 0.5, atol=0.02)

    def test_saved_files_match_cli_output(self):
        surface = relief.height_from_normal(Path("wall_normal.png"))
        surface.save("height.png")
        for name in "cone.png", "cone.ktx2", "cone.tga":
            relief.cone_map(surface, kind="conservative").save(name)
            command = [EXECUTABLE, "cone", "height.png", "-o", "cli-" + name, "--kind", "conservative"]
            subprocess.run(command, check=True)
            self.assert_same_file(name, "cli-" + name)
        image = np.asarray(relief.cone_map("height.png", kind="conservative"))
        np.testing.assert_array_equal(image[..., 1] >> 8, np.asarray(Image.open("cone.png"))[..., 1])

    def test_array_input_matches_file_input(self):
        [material] = relief.bake("wall_normal.png", "from-file", cone_size=32).materials
        self.assertEqual(material.maps, {"normal": Path("wall_normal.png")})
        self.assertEqual(material.output, Path("from-file/material.toml"))
        relief.bake({"normal": self.normals, "color": self.normals[::-1]}, "from-array", cone_size=32)
        self.assert_same_file("from-file/cone.png", "from-array/cone.png")
        np.testing.assert_array_equal(Image.open("from-array/color.png"), self.normals[::-1])
        surface = relief.height_from_normal(self.normals)
        self.assertEqual(relief.bake({"height": surface}, "from-heights").materials[0].depth, surface.depth)

    def test_batch_reports_failures(self):
        Path(os.fsdecode(b"caf\xe9_normal.png")).write_text("no image")
        baked = relief.bake(".", "out")
        self.assertEqual([material.name for material in baked.materials], ["wall"])
        self.assertRegex(baked.failures[0], "caf._normal.png: is not an image")

    def test_rejects_invalid_input(self):
        self.assertRaisesRegex(relief.Error, "none.png: .*No such file", relief.cone_map, "none.png")
        self.assertRaisesRegex(relief.Error, "nan", relief.cone_map, np.full((2, 2), np.nan))
        self.assertRaisesRegex(TypeError, "int64", relief.cone_map, np.zeros((2, 2), np.int64))
        self.assertRaisesRegex(ValueError, "1 to 16384", relief.cone_map, np.zeros((0, 2)))
        self.assertRaisesRegex(ValueError, "1 to 4 channels", relief.cone_map, np.zeros((3, 8, 8)))
        self.assertRaisesRegex(ValueError, "up, down", relief.height_from_normal, self.normals, green="left")
        self.assertRaisesRegex(TypeError, "max_size cannot be 64.5", relief.bake, "a.png", "out", max_size=64.5)
        self.assertRaisesRegex(relief.Error, "^the height array: .*infinite", relief.bake,
                               {"height": np.full((2, 2), np.inf)}, "out")

    def test_progress_exception_cancels(self):
        self.assertRaises(ZeroDivisionError, relief.bake, "wall_normal.png", "out", progress=lambda *_: 1 / 0)
        self.assertFalse(Path("out").exists())

    def test_releases_gil_and_handles_sigint(self):
        # With this switch interval, the other thread runs only if the call releases the GIL.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(100)
        Image.fromarray(np.tile(self.normals, (40, 40, 1))).save("large_normal.tga")
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        started = threading.Event()
        threading.Thread(target=lambda: started.wait() and os.kill(os.getpid(), signal.SIGINT)).start()
        with self.assertRaises(KeyboardInterrupt):
            started.set()
            relief.bake("large_normal.tga", "out", threads=1)
        self.assertFalse(Path("out").exists())


unittest.main()
