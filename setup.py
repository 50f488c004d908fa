"""Builds the Python package through CMake, with the baker alone. $CMAKE_ARGS adds options."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildWithCMake(build_ext):
    def build_extension(self, extension: Extension) -> None:
        # At the same depth as ./run's build directory, so that both builds share ccache entries.
        directory = "build-python"
        options = ["-DRELIEF_BAKER_ONLY=ON", "-DRELIEF_PYTHON=ON", f"-DPython_EXECUTABLE={sys.executable}"]
        options += shlex.split(os.environ.get("CMAKE_ARGS", ""))
        subprocess.run(["cmake", "--fresh", "-B", directory, "-G", "Ninja", *options], check=True)
        subprocess.run(["cmake", "--build", directory, "-t", "relief_python", "-j", str(os.cpu_count())], check=True)
        module = Path(self.get_ext_fullpath(extension.name))
        module.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(directory, "python/relief", module.name), module)


setup(
    version=re.findall(r"project\(Relief VERSION (\S+)", Path("CMakeLists.txt").read_text())[0],
    package_dir={"": "python"},
    packages=["relief"],
    package_data={"relief": ["py.typed", "*.pyi"]},
    ext_modules=[Extension("relief._native", sources=[])],
    cmdclass={"build_ext": BuildWithCMake},
    options={"build": {"build_base": "build-python/setuptools"}},
)
