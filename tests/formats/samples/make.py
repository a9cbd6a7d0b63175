"""Writes the samples in this folder with NumPy and Pillow, which the C tests then read."""

import gzip
import struct
from pathlib import Path

import numpy as np
from PIL import Image

FOLDER = Path(__file__).parent
GRID = np.arange(6).reshape(2, 3)
MEMBERS = {
    "layer/0.w": GRID.astype("f4"),
    "größe": np.asfortranarray(GRID.astype(">i2")),
    "names": np.array(["é", "bc"]),
    "objects": np.array([{}]),
    "none": np.zeros((0, 2)),
    "records": np.array([(1, 2.5), (3, 4.5)], [("id", "u1"), ("v", "f8")]),
}

np.savez(FOLDER / "stored.npz", **MEMBERS)
np.savez_compressed(FOLDER / "deflated.npz", **MEMBERS)

Image.fromarray((GRID * 10000).astype("u2")).save(FOLDER / "deep.png")
palette = Image.fromarray((GRID % 2).astype("u1"), "P")
palette.putpalette([10, 20, 30, 40, 50, 60])
palette.save(FOLDER / "palette.png")
Image.new("RGB", (5, 3), (200, 100, 0)).save(FOLDER / "orange.gif")

GREY = Image.fromarray((GRID * 40).astype("u1"))
for orientation in range(1, 9):
    exif = Image.Exif()
    exif[0x0112] = orientation
    GREY.save(FOLDER / f"turned-{orientation}.png", exif=exif)
    if orientation == 7:
        GREY.save(FOLDER / "turned-7.tif", exif=exif)
        GREY.save(FOLDER / "turned-7.jpg", exif=exif, quality=100)
Image.new("RGBA", (1, 1), (200, 100, 50, 3)).save(FOLDER / "faint.tif")
Image.fromarray((GRID * 10000).astype("u2")).save(FOLDER / "deep.tif")
Image.fromarray(GRID.astype("f4")).save(FOLDER / "float.tif")
for name in ["frames.tif", "frames.png", "frames.gif"]:
    GREY.save(FOLDER / name, save_all=True, append_images=[GREY.rotate(180)])
for name in ["cmyk.tif", "cmyk.jpg"]:
    GREY.convert("CMYK").save(FOLDER / name)

IDX = struct.pack(">3i", 0x0B02, 2, 3) + (GRID - 2).astype(">i2").tobytes()
(FOLDER / "numbers-idx2-short.gz").write_bytes(gzip.compress(IDX, mtime=0))
(FOLDER / "table.csv.gz").write_bytes(gzip.compress(b"a,b\n1,2\n", mtime=0))
