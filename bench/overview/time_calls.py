"""time_calls.py CALL RUN_COUNT WIDTH DIRECTORY: prints the minimum seconds of a call to the Python package, and the
first call's increase in peak memory, in bytes."""

import ctypes
import sys
import timeit
from pathlib import Path

import numpy as np

import relief


def read_memory_status(key: str) -> int:
    return 1024 * int(Path("/proc/self/status").read_text().split(key)[1].split()[0])


call, run_count, width, directory = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4])
heights = np.fromfile(directory / "heights", np.uint16).reshape(-1, width)
normals = np.fromfile(directory / "normals", np.uint8).reshape(-1, width, 3)
# Once a large block has been freed, glibc keeps freed memory for reuse, as it already does in the C++ process.
np.ones(30_000_000, np.uint8)
job = {
    "height": lambda: relief.height_from_normal(normals),
    "cone": lambda: relief.cone_map(heights),
    "bake": lambda: relief.bake(directory / "rock", directory / "baked"),
}[call]
ctypes.CDLL(None).malloc_trim(0)
Path("/proc/self/clear_refs").write_text("5")
initial_bytes = read_memory_status("VmRSS:")
first_seconds = timeit.timeit(job, number=1)
added_bytes = read_memory_status("VmHWM:") - initial_bytes
print(min(first_seconds, *timeit.repeat(job, number=1, repeat=run_count - 1)), added_bytes)
