from os import PathLike
from typing import Any, Callable, Literal

import numpy as np
from numpy.typing import NDArray

_Path = str | PathLike[str]
_Progress = Callable[[str, float], object] | None

version: str


class Error(Exception):
    ...


def height_from_normal(
    normal: NDArray[Any] | _Path, green: str | None, edge: str | None, threads: int, progress: _Progress, /
) -> tuple[NDArray[np.uint16], float, Literal["up", "down"], Any]: ...


def cone_map(
    height: NDArray[Any] | _Path, kind: str, edge: str, threads: int, progress: _Progress, /
) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]: ...


def write_cone_map(path: _Path, heights: NDArray[Any], cones: NDArray[Any], kind: str, edge: str, /) -> None: ...
def write_array(path: _Path, array: NDArray[Any], /) -> None: ...


def bake(
    source: _Path, output_directory: _Path, maps: dict[str, _Path | None], /, **options: object
) -> tuple[list[dict[str, Any]], list[str]]: ...
