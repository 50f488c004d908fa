"""Tests ./run's toolchain check and its handling of stale build directories, with fake tools on PATH."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE_DIRECTORY = Path(__file__).resolve().parents[2]
CURRENT_VERSIONS = {
    "g++": "g++ (GCC) 16.1.0",
    "c++": "c++ (GCC) 16.1.0",
    "cmake": "cmake version 4.4.0",
    "node": "v26.0.0",
}


class RunScriptTest(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.log = self.root / "calls.log"
        shutil.copy(SOURCE_DIRECTORY / "run", self.root)
        # No real package is listed, and the package tools are fakes, so nothing can be installed.
        self.write_file("scripts/packages.txt", "build fake-package\n")
        self.write_script("tools/dpkg-query", "echo installed fake-package")
        self.write_script("build/bin/relief", "echo started")
        for tool in ("apt-get", "sudo", "ninja"):
            self.write_fake_tool(tool, "")
        for tool, version in CURRENT_VERSIONS.items():
            self.write_fake_tool(tool, version)

    def write_file(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def write_script(self, name, body):
        self.write_file(name, f"#!/bin/sh\n{body}\n").chmod(0o755)

    def write_fake_tool(self, tool, version, sysroot=""):
        """The tool answers queries of its version and sysroot, and logs any other call."""
        self.write_script(f"tools/{tool}", f"""
            case $1 in
            --version) echo '{version}' ;;
            -print-sysroot) echo '{sysroot}' ;;
            *) echo "{tool} CXX=$CXX CXXFLAGS=$CXXFLAGS" >>'{self.log}' ;;
            esac""")

    def write_configured_build(self, cmake_version, compiler_version):
        self.write_file("build/build.ninja", "")
        self.write_file("build/CMakeCache.txt", "")
        self.write_file(f"build/CMakeFiles/{cmake_version}/CMakeCXXCompiler.cmake",
                        f'set(CMAKE_CXX_COMPILER_VERSION "{compiler_version}")\n')
        return self.write_file("build/src/CMakeFiles/library.dir/file.o", "")

    def run_script(self):
        self.log.write_text("")
        environment = {"PATH": f"{self.root}/tools:{os.defpath}"}
        return subprocess.run([self.root / "run", "demo"], env=environment, capture_output=True, text=True)

    def test_accepts_minimum_and_later_versions(self):
        for version in ("4.4.0", "4.10.1", "5.0.0-rc1"):
            with self.subTest(version):
                self.write_fake_tool("cmake", f"cmake version {version}")
                result = self.run_script()
                self.assertEqual((result.returncode, result.stdout), (0, "started\n"))

    def test_reports_old_or_missing_tool_before_any_work(self):
        for tool, version, expected in [
            ("g++", "g++ (Debian 12.2.0-14) 12.2.0", "GCC 16 or later, but g++ is version 12.2.0"),
            ("g++", "g++ (GCC) 9.5.0", "GCC 16 or later, but g++ is version 9.5.0"),
            ("cmake", "cmake version 4.3.9", "CMake 4.4 or later, but cmake is version 4.3.9"),
            ("node", "v18.19.0", "Node.js 26 or later, but node is version 18.19.0"),
            ("node", "", "Node.js 26 or later, but node was not found"),
        ]:
            with self.subTest(expected):
                self.write_fake_tool(tool, version)
                result = self.run_script()
                self.write_fake_tool(tool, CURRENT_VERSIONS[tool])
                self.assertEqual(result.returncode, 1)
                self.assertEqual(len(result.stderr.splitlines()), 1)
                self.assertIn(expected, result.stderr)
                self.assertEqual(self.log.read_text(), "")

    def test_selects_gxx_when_default_compiler_is_older(self):
        self.write_fake_tool("c++", "c++ (Debian 12.2.0-14) 12.2.0")
        self.run_script()
        self.assertIn("cmake CXX=g++", self.log.read_text())

    def test_overrides_private_sysroot(self):
        self.write_fake_tool("g++", CURRENT_VERSIONS["g++"], sysroot="/conda/x86_64-conda-linux-gnu/sysroot")
        self.run_script()
        self.assertIn("CXXFLAGS=--sysroot=/", self.log.read_text())

    def test_reconfigures_build_from_other_toolchain(self):
        package = self.write_file("build/relief.deb", "")
        for versions in [("3.25.1", "16.1.0"), ("4.4.0", "12.2.0")]:
            with self.subTest(versions):
                object_file = self.write_configured_build(*versions)
                self.assertEqual(self.run_script().returncode, 0)
                self.assertIn("cmake", self.log.read_text())
                self.assertFalse(object_file.exists() or (self.root / "build/CMakeCache.txt").exists())
                self.assertTrue(package.exists())

    def test_keeps_build_from_same_toolchain(self):
        object_file = self.write_configured_build("4.4.0", "16.1.0")
        self.assertEqual(self.run_script().returncode, 0)
        self.assertNotIn("cmake", self.log.read_text())
        self.assertTrue(object_file.exists())


if __name__ == "__main__":
    unittest.main()
