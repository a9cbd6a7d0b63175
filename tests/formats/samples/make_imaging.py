"""Writes the TIFF, FITS, NIfTI and MRC samples with tifffile, astropy, nibabel and mrcfile.

Each array holds `ramp`, which the C tests work out for themselves.
"""

import gzip
import io
from pathlib import Path

import mrcfile
import nibabel
import numpy as np
import tifffile
from astropy.io import fits

FOLDER = Path(__file__).parent / "imaging"
FOLDER.mkdir(exist_ok=True)


def ramp(dtype, *shape):
    return (np.arange(np.prod(shape)) * 7 % 101).reshape(shape).astype(dtype)


def tiff(name, values, **options):
    tifffile.imwrite(FOLDER / name, values, **{"photometric": "minisblack"} | options)


tiff("strips.tif", ramp("u2", 2, 7, 5), compression="lzw", rowsperstrip=3, metadata=None)
tiff("tiles.tif", ramp(">f4", 18, 20), compression="zlib", predictor=True, tile=(16, 16))
tiff("shaped.tif", ramp("i4", 2, 3, 2, 5), bigtiff=True, byteorder=">", description="a <b>")
tiff("colours.tif", ramp("u2", 2, 4, 5, 3), photometric="rgb")
tiff("planes.tif", ramp("u1", 3, 4, 5), photometric="rgb", planarconfig=2, compression="packbits")
tiff("twelve.tif", ramp("u2", 4, 5), bitspersample=12)
tiff("palette.tif", ramp("u1", 4, 5), photometric="palette", colormap=ramp("u2", 3, 256))
tiff("wavelets.tif", ramp("u1", 8, 8), compression="jpeg2000")
SPACED = {"axes": "ZCYX", "unit": "um", "spacing": 2.5}
HYPERSTACK = ramp("u2", 3, 2, 4, 5)
tiff("imagej.tif", HYPERSTACK, imagej=True, truncate=True, resolution=(4, 4), metadata=SPACED)
tiff("cells.ome.tif", HYPERSTACK, metadata={"axes": "CTYX", "PhysicalSizeX": 0.5})
with tifffile.TiffWriter(FOLDER / "previews.tif") as file:
    for page in ramp("u1", 3, 4, 5):
        file.write(page[::2, ::2], subfiletype=1, metadata=None)
        file.write(page, metadata=None)
with tifffile.TiffWriter(FOLDER / "loop.tif") as file:
    for page in ramp("u1", 3, 4, 5):
        file.write(page)

XML = """<OME UUID="{own}"><Image><Pixels DimensionOrder="XYZCT" SizeZ="3">
<TiffData FirstZ="2" IFD="0"><UUID FileName="part-a.ome.tif">a</UUID></TiffData>
<TiffData FirstZ="0" PlaneCount="2"><UUID FileName="part-b.ome.tif">b</UUID></TiffData>
</Pixels></Image></OME>"""
for own, pages in ("a", slice(2, 3)), ("b", slice(2)):
    text = XML.format(own=own)
    tiff(f"part-{own}.ome.tif", ramp("u1", 3, 4, 5)[pages], description=text, metadata=None)


def save_fits(name, *units):
    plain = io.BytesIO()
    fits.HDUList(list(units)).writeto(plain)
    (FOLDER / name).write_bytes(gzip.compress(plain.getvalue(), mtime=0))


cube = fits.ImageHDU(ramp("f4", 2, 4, 5), name="SCI")
cube.header.update(CTYPE3="FREQ", CUNIT3="Hz", CRVAL3=100.0, CRPIX3=2.0, CDELT3=5.0, BUNIT="Jy")
cube.header.update(CTYPE1="RA---TAN", CDELT1=0.1, OBJECT="it's " + "long " * 20 + "indeed")
scaled = fits.ImageHDU(np.array([2, -1, 4], "i2"), name="SCALED")
scaled.header.update(BSCALE=0.5, BZERO=10, BLANK=-1)
COLUMNS = [
    fits.Column("flux", "E", "Jy", array=[1.5, 2.5]),
    fits.Column("good", "L", array=[True, False]),
    fits.Column("name", "3A", array=["ab", "cde"]),
    fits.Column("cell", "6I", dim="(3,2)", array=ramp("i2", 2, 2, 3)),
    fits.Column("bits", "9X", array=ramp("u1", 2, 9) % 2),
    fits.Column("list", "PJ()", array=[[1], [2, 3]]),
]
TEXT = [fits.Column("n", "I5", array=[7, -8]), fits.Column("v", "D12.3", array=[0.25, 1e3])]
save_fits(
    "units.fits.gz",
    fits.PrimaryHDU(ramp("u2", 4, 5)),
    cube,
    fits.ImageHDU(ramp("i8", 3), name="SCI"),
    scaled,
    fits.BinTableHDU.from_columns(COLUMNS, name="STARS"),
    fits.TableHDU.from_columns(TEXT, name="TEXT"),
)

NOISY = ramp("f4", 21, 23)
NOISY[3, 4] = np.nan
save_fits(
    "tiles.fits.gz",
    fits.PrimaryHDU(),
    *(
        fits.CompImageHDU(ramp("i2", 21, 23), name=how, compression_type=how, tile_shape=(16, 16))
        for how in ["RICE_1", "GZIP_1", "GZIP_2", "PLIO_1", "HCOMPRESS_1", "NOCOMPRESS"]
    ),
    fits.CompImageHDU(ramp("f8", 21, 23), compression_type="GZIP_2", quantize_level=0),
    fits.CompImageHDU(NOISY, name="DITHERED", quantize_method=1, dither_seed=42),
)
np.save(FOLDER / "dithered.npy", fits.getdata(FOLDER / "tiles.fits.gz", "DITHERED"))

brain = nibabel.Nifti1Image(ramp("i2", 2, 3, 4), np.diag([2, -3, 4, 1]))
brain.header.set_xyzt_units("mm")
nibabel.save(brain, FOLDER / "brain.nii")
wide = nibabel.Nifti2Image(ramp("f4", 2, 3, 4), np.eye(4), nibabel.Nifti2Header(endianness=">"))
nibabel.save(wide, FOLDER / "wide.nii.gz")
nibabel.save(nibabel.AnalyzeImage(ramp("u1", 2, 3, 4), np.eye(4)), FOLDER / "pair.img")

mrcfile.write(FOLDER / "density.mrc", ramp(">f4", 2, 3, 4), overwrite=True, voxel_size=1.5)
mrcfile.write(FOLDER / "image.mrc", ramp("i1", 3, 4), overwrite=True)
