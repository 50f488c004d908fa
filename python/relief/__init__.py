"""Relief baking: normal map to height map, height map to cone map, and complete materials.

An image is a path, or a uint8, uint16 or float array of shape (rows, columns) or (rows, columns, channels), top row
first. Every call uses all cores, releases the GIL, and is interrupted by Ctrl-C. Invalid input raises Error, whose
message names the file and the cause.
"""

import os
import re
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._native import Error

__all__ = ["Baked", "ConeMap", "Error", "Heights", "Material", "bake", "cone_map", "height_from_normal"]
__version__: str = _native.version

PathLike = str | os.PathLike[str]
Image = NDArray[Any] | PathLike
NormalMapConvention = Literal["up", "down"]
WrapModes = Literal["wrap", "clamp", "wrap,clamp", "clamp,wrap"]
ConeKind = Literal["relaxed", "conservative"]
#: Receives the stage's name and completed fraction, at most ten times per second. An exception cancels the call.
Progress = Callable[[str, float], object]


@dataclass(frozen=True, eq=False)
class Heights:
    """A height field reconstructed from a normal map. Converts to an array as `heights`."""

    heights: NDArray[np.uint16]  #: normalized to [0, 65535]; larger is higher
    depth: float  #: maximum minus minimum height, as a fraction of the larger dimension
    green: NormalMapConvention
    edge: WrapModes

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.heights, dtype) if copy else np.asarray(self.heights, dtype)

    def save(self, path: PathLike) -> None:
        _native.write_array(path, _validate_array(self.heights))


@dataclass(frozen=True, eq=False)
class ConeMap:
    """A height map and its cone ratios. Converts to an array as the cone map file's 16-bit RGB."""

    heights: NDArray[np.uint16]
    cones: NDArray[np.uint8]  #: floor(255 * sqrt(cone ratio))
    kind: ConeKind
    edge: WrapModes

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> NDArray[Any]:
        channels = self.heights, self.cones.astype(np.uint16) * 257, np.zeros_like(self.heights)
        return np.asarray(np.dstack(channels), dtype)

    def save(self, path: PathLike) -> None:
        """Writes the same file as `relief cone`. .ktx2 and .dds files include the mip chain."""
        if self.heights.shape != self.cones.shape:
            raise ValueError(f"heights has shape {self.heights.shape}, but cones has shape {self.cones.shape}")
        _native.write_cone_map(path, _validate_array(self.heights), _validate_array(self.cones), self.kind, self.edge)


@dataclass(frozen=True)
class Material:
    """A baked material and the parameters used for it."""

    name: str
    output: Path  #: material.toml, or the layout's single texture
    maps: dict[str, Path]  #: source file per texture slot
    green: NormalMapConvention
    depth: float
    edge: WrapModes
    inverted: bool
    warnings: list[str]
    unchanged: bool  #: skipped, because a previous batch baked the same inputs
    output_warnings: list[str]  #: edits that were kept, and backups


@dataclass(frozen=True)
class Baked:
    materials: list[Material]
    failures: list[str]  #: error messages of a batch; a single material raises Error instead


def height_from_normal(
    normal: Image,
    *,
    green: NormalMapConvention | None = None,
    edge: WrapModes | None = None,
    threads: int = 0,
    progress: Progress | None = None,
) -> Heights:
    """Integrates a normal map by weighted least squares. `green` and `edge` are detected if None."""
    return Heights(*_native.height_from_normal(_validate_image(normal), green, edge, threads, progress))


def cone_map(
    height: Image | Heights,
    *,
    kind: ConeKind = "relaxed",
    edge: WrapModes | None = None,
    threads: int = 0,
    progress: Progress | None = None,
) -> ConeMap:
    """Computes exact cone ratios for the first channel of `height`, without normalizing it.

    `edge` defaults to `height.edge` for a Heights, and otherwise to "wrap".
    """
    edge = edge or (height.edge if isinstance(height, Heights) else "wrap")
    return ConeMap(*_native.cone_map(_validate_image(height), kind, edge, threads, progress), kind, edge)


def bake(
    source: PathLike | Mapping[str, Image | Heights],
    output: PathLike,
    *,
    maps: Mapping[str, PathLike | None] | None = None,
    green: NormalMapConvention | None = None,
    invert: bool | None = None,
    depth: float | None = None,
    edge: WrapModes | None = None,
    kind: ConeKind = "relaxed",
    layout: Literal["material", "gems3", "normal-height", "height"] = "material",
    format: Literal["png", "tga", "dds", "ktx2"] | None = None,
    max_size: int | None = None,
    cone_size: int | None = None,
    force: bool = False,
    threads: int = 0,
    progress: Progress | None = None,
) -> Baked:
    """Equivalent to `relief bake`, with its flags as keyword arguments.

    `source` is a directory, a ZIP archive, one map, a tree of materials, or a mapping from texture slot to image, such
    as {"normal": array, "color": "wall.jpg"}. `maps` overrides the file found for a slot; None removes it.
    """
    def bake_path(path: PathLike, overrides: Mapping[str, PathLike | None]) -> Baked:
        materials, failures = _native.bake(
            path, output, {**overrides, **(maps or {})}, green=green, invert=invert, depth=depth, edge=edge, kind=kind,
            layout=layout, format=format, max_size=max_size, cone_size=cone_size, force=force, threads=threads,
            progress=progress)
        return Baked([Material(**material) for material in materials], failures)

    if not isinstance(source, Mapping):
        return bake_path(source, {})
    if "normal" not in source and "height" not in source:
        raise ValueError(f"source must contain 'normal' or 'height', but has {list(source)}")
    if isinstance(height := source.get("height"), Heights):
        depth, edge = height.depth if depth is None else depth, edge or height.edge
    with tempfile.TemporaryDirectory(prefix="relief-") as temp_directory:
        files = {slot: _get_or_write_file(image, Path(temp_directory), slot) for slot, image in source.items()}
        try:
            return bake_path(files.get("normal") or files["height"], {"normal": None, "height": None, **files})
        except Error as error:
            # Refer to the caller's arrays instead of their temporary files.
            message = re.sub(re.escape(temp_directory + os.sep) + r"(\w+)\.\w+", r"the \1 array", str(error))
            raise Error(message) from None


def _get_or_write_file(image: Image | Heights, directory: Path, slot: str) -> PathLike:
    validated = _validate_image(image)
    if not isinstance(validated, np.ndarray):
        return validated
    # A PNG is copied into the material unchanged. Heights are re-encoded, so they skip compression; PNG has no floats.
    is_copied = slot != "height" and validated.dtype != np.float32
    path = directory / (Path(slot).name + (".png" if is_copied else ".ktx2"))
    _native.write_array(path, validated)
    return path


def _validate_image(image: Image | Heights) -> Image:
    return image if isinstance(image, (str, os.PathLike)) else _validate_array(np.asarray(image))


def _validate_array(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype.kind != "f" and (array.dtype.kind != "u" or array.itemsize > 2):
        raise TypeError(f"image must be a path or a uint8, uint16 or float array, but has dtype {array.dtype}")
    if array.ndim not in (2, 3):
        raise ValueError(f"image shape must be (rows, columns) or (rows, columns, channels), but is {array.shape}")
    return np.ascontiguousarray(array, np.float32 if array.dtype.kind == "f" else array.dtype.newbyteorder("="))
