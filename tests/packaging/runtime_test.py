"""runtime_test.py BUILD_DIRECTORY: the binaries run on the C++ runtime of a stock Debian 12 (cmake/Runtime.cmake)."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE_DIRECTORY = Path(__file__).resolve().parents[2]
BUILD_DIRECTORY = Path(sys.argv.pop(1))
PROGRAM = BUILD_DIRECTORY / "bin/relief"
BAKE_LIBRARY = BUILD_DIRECTORY / "lib/librelief_bake.so"
BINARIES = [PROGRAM, BAKE_LIBRARY, BUILD_DIRECTORY / "lib/librelief_render.so",
            *BUILD_DIRECTORY.glob("python/relief/*.so")]
STOCK_LIBSTDCXX = next(Path("/usr/lib").glob("*-linux-gnu/libstdc++.so.6.0.30"), None)
EXAMPLE_DIRECTORY = SOURCE_DIRECTORY / "examples/fast-far"
TRUNCATED_EXR = b"\x76\x2f\x31\x01\x02\x00\x00\x00channels\0chlist\0"
TRIANGLE_FBX = """; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
Objects: {
    Geometry: 1, "Geometry::", "Mesh" {
        Vertices: *9 { a: 0,0,0,200,0,0,200,100,0 }
        PolygonVertexIndex: *3 { a: 0,1,-3 }
    }
    Model: 2, "Model::triangle", "Mesh" { Version: 232 }
}
Connections: {
    C: "OO",2,0
    C: "OO",1,2
}
"""


class SymbolTest(unittest.TestCase):
    def test_binaries_need_no_symbol_version_after_gcc_12(self):
        result = subprocess.run([SOURCE_DIRECTORY / "scripts/check-runtime", *BINARIES], capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_binaries_share_the_system_runtime_and_export_none_of_it(self):
        for binary in BINARIES:
            with self.subTest(binary.name):
                self.assertIn("[libstdc++.so.6]", subprocess.check_output(["readelf", "-d", binary], text=True))
                exported = subprocess.check_output(["nm", "-DC", "--defined-only", binary], text=True)
                for symbol in ("__cxa_throw", "__cxa_call_terminate", "_Unwind_Resume", "std::ios_base_library_init",
                               "std::__detail::__wait_impl", "std::to_chars(char*, char*, double"):
                    self.assertNotIn(f" {symbol}", exported)


@unittest.skipUnless(STOCK_LIBSTDCXX, "Debian 12's libstdc++.so.6.0.30 is not installed")
class StockRuntimeTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        # The system's libstdc++.so.6 may link to the compiler's newer runtime.
        (self.directory / "libstdc++.so.6").symlink_to(STOCK_LIBSTDCXX)
        (self.directory / "libgcc_s.so.1").symlink_to(STOCK_LIBSTDCXX.with_name("libgcc_s.so.1"))
        (self.directory / "truncated.exr").write_bytes(TRUNCATED_EXR)

    def run_command(self, *command, expected_status=0):
        environment = os.environ | {"LD_LIBRARY_PATH": str(self.directory), "LD_BIND_NOW": "1",
                                    "PYTHONPATH": str(BUILD_DIRECTORY / "python"),
                                    "RELIEF_CACHE": str(self.directory / "cache")}
        result = subprocess.run(command, cwd=self.directory, env=environment, capture_output=True, text=True)
        self.assertEqual(result.returncode, expected_status, result.stdout + result.stderr)
        return result.stdout + result.stderr

    def test_loads_stock_runtime(self):
        self.assertIn(f"libstdc++.so.6 => {self.directory}", self.run_command("ldd", PROGRAM))

    def test_prints_to_standard_streams(self):
        self.assertIn("Usage", self.run_command(PROGRAM, "--help"))

    def test_bakes_and_renders(self):
        self.run_command(PROGRAM, "bake", EXAMPLE_DIRECTORY, "-o", "baked")
        self.run_command(PROGRAM, "render", "baked/material.toml", "-o", "frame.exr", "--size", "64x48")
        self.run_command(PROGRAM, "convert", "frame.exr", "frame.png")

    def test_imports_fbx(self):
        (self.directory / "triangle.fbx").write_text(TRIANGLE_FBX)
        self.run_command(PROGRAM, "render", "triangle.fbx", "-o", "frame.png", "--size", "64x48")

    def test_catches_exceptions_from_system_libraries(self):
        (self.directory / "invalid.material.toml").write_text("[params\n")
        (self.directory / "truncated.fbx").write_text(TRIANGLE_FBX[:150])
        for command, name in [("cone", "truncated.exr"), ("render", "truncated.fbx"),
                              ("render", "invalid.material.toml")]:
            with self.subTest(name):
                self.assertIn(name, self.run_command(PROGRAM, command, name, "-o", "frame.png", expected_status=1))

    def test_python_module_bakes_and_raises(self):
        script = f"import relief; relief.bake('{EXAMPLE_DIRECTORY}', 'baked'); relief.cone_map('truncated.exr')"
        output = self.run_command(sys.executable, "-B", "-c", script, expected_status=1)
        self.assertTrue((self.directory / "baked/cone.png").exists())
        self.assertRegex(output.splitlines()[-1], r"Error: .*truncated\.exr")

    def test_c_api_bakes(self):
        script = (f"import ctypes; library = ctypes.CDLL('{BAKE_LIBRARY}');"
                  f"exit(library.relief_bake(b'{EXAMPLE_DIRECTORY}', b'baked', None, None))")
        self.run_command(sys.executable, "-c", script)
        self.assertTrue((self.directory / "baked/cone.png").exists())


if __name__ == "__main__":
    unittest.main()
