"""An array of heights, as a raster that the compiler reads."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import doubles
from ._errors import ArgumentError

# Its rows run from the south, and the centre of its first pixel is at (0, 0).
_VRT = """<VRTDataset rasterXSize="{columns}" rasterYSize="{rows}">
  <GeoTransform>{corner!r}, {spacing!r}, 0, {corner!r}, 0, {spacing!r}</GeoTransform>
  <VRTRasterBand dataType="Float64" band="1" subClass="VRTRawRasterBand">
    <SourceFilename relativeToVRT="1">heights.f64</SourceFilename>
    <ByteOrder>LSB</ByteOrder>
  </VRTRasterBand>
</VRTDataset>
"""


def write_raster(heights: ArrayLike, spacing: float, folder: Path) -> Path:
    """Converts a row at a time, so that a large array is never copied whole."""
    if isinstance(heights, (list, tuple)) and len({np.shape(row) for row in heights}) > 1:
        raise ArgumentError("the rows of heights differ in length")
    array = np.asanyarray(heights)
    if array.dtype.kind not in "fiubO":
        raise TypeError(f"heights must be real numbers, not {array.dtype.name}")
    if array.ndim != 2 or min(array.shape) < 2:
        raise ArgumentError(f"heights must have at least 2 x 2 posts, not the shape {array.shape}")
    if not (np.ndim(spacing) == 0 and 0 < float(spacing) < math.inf):
        raise ArgumentError(f"spacing is {spacing}; it must be one number above 0")
    with (folder / "heights.f64").open("wb") as file:
        for index, given in enumerate(array):
            row = doubles("heights", given.astype(np.float64))
            if np.isinf(row).any():
                raise ArgumentError(f"heights[{index}, {np.isinf(row).argmax()}] is infinite; "
                                    "mark a void with NaN")
            file.write(row.astype("<f8", copy=False).tobytes())
    raster = folder / "heights.vrt"
    raster.write_text(_VRT.format(rows=array.shape[0], columns=array.shape[1],
                                  spacing=float(spacing), corner=-float(spacing) / 2))
    return raster
