"""Write the samples in scientific/ with each format's own library.

It needs h5py, hdf5plugin, netCDF4, scipy and zarr. Most arrays hold ramp().
"""

import shutil
import struct
import tempfile
from pathlib import Path

import h5py
import hdf5plugin
import netCDF4
import numcodecs
import numpy as np
import scipy.io
import scipy.sparse
import zarr
from zarr.codecs import BytesCodec, Crc32cCodec, GzipCodec, ShardingCodec, TransposeCodec

FOLDER = Path(__file__).parent / "scientific"
RECORD = np.dtype([("id", ">i2"), ("v", "f4", (2,)), ("in", [("x", "u1")], (3,))], align=True)


def ramp(shape, dtype="f4"):
    return (np.arange(np.prod(shape)) * 7 % 101).reshape(shape).astype(dtype)


def make_records():
    records = np.zeros(4, RECORD)
    records["id"], records["v"], records["in"]["x"] = ramp(4), ramp((4, 2)), ramp((4, 3))
    return records


def write_filters():
    filters = dict(
        none={},
        gzip=dict(compression="gzip", shuffle=True, fletcher32=True),
        lzf=dict(compression="lzf"),
        szip=dict(compression="szip"),
        mixed=dict(scaleoffset=0, compression="lzf"),
        blosc=hdf5plugin.Blosc(),
        lz4=hdf5plugin.LZ4(nbytes=100),
        zstd=hdf5plugin.Zstd(),
        bzip2=hdf5plugin.BZip2(),
        bitshuffle=hdf5plugin.Bitshuffle(nelems=16),
        bare_bitshuffle=hdf5plugin.Bitshuffle(cname="none"),
        zfp=hdf5plugin.Zfp(reversible=True),
    )
    with h5py.File(FOLDER / "filters.h5", "w", libver="latest", userblock_size=512) as file:
        for name, options in filters.items():
            file.create_dataset(name, data=ramp((9, 13), "i4"), chunks=(7, 9), **options)
        file["contiguous"] = ramp((9, 13), "i4")
        file.create_dataset("growing", data=ramp((9, 13), "i4"), chunks=(7, 9), maxshape=(9, None))
        file.create_dataset("holes", (2, 3), "i2", chunks=(1, 2), fillvalue=7)[1, 2] = 1
        file.create_dataset("unwritten", (2,), "i2", fillvalue=7)
        skipped = file.create_dataset("skipped", (4,), "i4", compression="gzip", shuffle=True)
        skipped.id.write_direct_chunk((0,), ramp(4, "i4").tobytes(), filter_mask=3)
        damaged = file.create_dataset("damaged", (2, 4), "i4", chunks=(1, 4), fletcher32=True)
        damaged.id.write_direct_chunk((1, 0), bytes(range(20)))


def write_types():
    with h5py.File(FOLDER / "types.h5", "w", libver="latest") as file:
        file["half"], file["long"] = ramp(3, ">f2"), ramp(3, "g")
        file["mask"], file["wave"], file["scalar"] = ramp(3) > 0, ramp(3) + 2j, 2.5
        file["table"], file["name"] = make_records(), "Zoë"
        file.create_dataset("packed", data=make_records(), chunks=(3,), compression="gzip")
        text = h5py.string_dtype()
        file["people"] = np.array([("Zoë", 0), ("Al", 7)], [("name", text), ("age", "u1")])
        file["colour"] = np.array([0, 7], h5py.enum_dtype({"RED": 0, "BLUE": 7}, "i2"))
        file.create_dataset("ragged", (2,), h5py.vlen_dtype("i4"))
        image, x = (
            file.create_dataset("g/image", data=ramp((2, 3))),
            file.create_dataset("g/x", 3, "f4"),
        )
        x.make_scale()
        x.attrs["units"] = "mm"
        image.dims[0].label = "row"
        image.dims[1].attach_scale(x)
        file["g"].attrs.update(title="é", done=True, words=["a", "bc"], big=2**63 + 1)
        file["g"].attrs.update({f"n{i}": [i, 0.5] for i in range(8)})
        file["g/root"], file["alias"] = file["/"], h5py.SoftLink("/g")
        file["dangling"] = h5py.SoftLink("/nowhere")
        file["nexus/counts"], file["nexus/angle"] = ramp(3), ramp(3)
        file["nexus"].attrs.update(signal="counts", axes="angle")


def write_links():
    with h5py.File(FOLDER / "links.h5", "w", libver="latest") as file:
        for name, path in dict(near="filters.h5", far="../filters.h5", gone="gone.h5").items():
            layout = h5py.VirtualLayout((1, 9, 13), "i4")
            layout[0] = h5py.VirtualSource(path, "bitshuffle", (9, 13))
            file.create_virtual_dataset(f"{name}/virtual", layout)
            file[f"{name}/link"] = h5py.ExternalLink(path, "/contiguous")
            file.create_dataset(f"{name}/stored", (3,), "u1", external=[(path, 513, 3)])
        file["moved"] = h5py.ExternalLink("/no/such/folder/filters.h5", "/gzip")


def write_unfinished(scratch):
    """Copies of a file as its writer leaves it between two writes."""
    with h5py.File(scratch / "open.h5", "w", libver="latest") as file:
        file.create_dataset("x", data=ramp(5), chunks=(2,), maxshape=(None,))
        file.flush()
        shutil.copy(scratch / "open.h5", FOLDER / "unclosed.h5")
        file.swmr_mode = True
        file.flush()
        shutil.copy(scratch / "open.h5", FOLDER / "live.h5")


def write_netcdf():
    kinds = dict(cdf1="3_CLASSIC", cdf2="3_64BIT_OFFSET", cdf5="3_64BIT_DATA", four="4")
    for name, kind in kinds.items():
        with netCDF4.Dataset(FOLDER / f"{name}.nc", "w", format="NETCDF" + kind) as file:
            file.title = "Weather"
            for dimension, size in dict(time=None, lat=3, n=2).items():
                file.createDimension(dimension, size)
            file.createVariable("lat", "f4", "lat").units = "degrees_north"
            air = file.createVariable("air", "i2", ("time", "lat"), fill_value=7, zlib=True)
            air.setncatts(dict(scale_factor=0.5, add_offset=200.0, units="K"))
            file.createVariable("level", "i1", "time").setncattr("_Unsigned", "true")
            file.createVariable("short", "f8", "time")
            file.createVariable("n", "i4", ("lat", "n"))
            file.set_auto_maskandscale(False)
            file["lat"][:], air[:], file["n"][:] = ramp(3), ramp((2, 3)), ramp((3, 2))
            file["level"][:], file["short"][0] = [-1, 1], 5
    with netCDF4.Dataset(FOLDER / "unpadded.nc", "w", format="NETCDF3_CLASSIC") as file:
        for dimension, size in dict(time=None, x=3).items():
            file.createDimension(dimension, size)
        file.createVariable("only", "i1", ("time", "x"))[:] = ramp((2, 3))
        file.createVariable("names", "S1", ("x", "x"))[:] = [[*"abc"], [*"def"], [*"ghi"]]


def write_matlab():
    cell, structs = np.empty((2, 2), object), np.zeros((1, 2), [("f", object)])
    cell[0, 0], cell[1, 0], cell[0, 1], cell[1, 1] = 1.0, ramp((2, 3)), "Zoë", np.zeros((0, 3))
    structs[0, 0], structs[0, 1] = (1.0,), (ramp((2, 3)),)
    simple = dict(z=ramp((2, 3), "f8") + 2j, rows=np.array(["ab", "c"]))
    simple["sparse"] = scipy.sparse.csc_array(ramp((2, 3), "f8"))
    content = simple | dict(cube=ramp((2, 3, 4)), mask=ramp((1, 2)) > 0, c=cell, many=structs)
    content["s"] = {"inner": {"n": np.int16(5)}}
    scipy.io.savemat(FOLDER / "v4.mat", simple, format="4")
    scipy.io.savemat(FOLDER / "v5.mat", content)
    scipy.io.savemat(FOLDER / "v7.mat", content, do_compression=True)
    with h5py.File(FOLDER / "v73.mat", "w", libver="latest", userblock_size=512) as file:
        write_matlab_hdf5(file)
    with (FOLDER / "v73.mat").open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(116) + bytes(8) + b"\0\2IM")

    # MATLAB itself stores small whole doubles as bytes, and on some machines big-endian.
    matrix = struct.pack(">4I4I2H4s2H4B", 6, 8, 6, 0, 5, 8, 1, 3, 1, 1, b"x", 3, 2, 0, 7, 14, 0)
    header = b"MATLAB 5.0 MAT-file".ljust(124) + b"\1\0MI" + struct.pack(">2I", 14, len(matrix))
    (FOLDER / "narrow.mat").write_bytes(header + matrix)


def write_matlab_hdf5(file):
    def put(name, kind, values=None, **attributes):
        if values is None:
            item = file.create_group(name)
        else:
            item = file.create_dataset(name, data=np.transpose(values))
        item.attrs.update(MATLAB_class=np.bytes_(kind), **attributes)
        return item.ref

    def codes(*rows):
        return np.array([[ord(c) for c in row] for row in rows], "u2")

    one, matrix = put("#refs#/a", "double", [[1.0]]), put("#refs#/b", "single", ramp((2, 3)))
    text = put("#refs#/c", "char", codes("Zoë"))
    empty = put("#refs#/d", "double", np.array([0, 3], "u8"), MATLAB_empty=np.uint8(1))
    put("c", "cell", np.array([[one, text], [matrix, empty]], h5py.ref_dtype))
    put("cube", "single", ramp((2, 3, 4)))
    put("mask", "logical", np.array([[0, 1]], "u1"))
    put("rows", "char", codes("ab", "c "))
    put("z", "double", (ramp((2, 3), "f8") + 2j).view([("real", "f8"), ("imag", "f8")]))
    put("object", "string", np.ones((1, 6), "u4"), MATLAB_object_decode=3)
    for name in ("s", "s/inner", "many"):
        put(name, "struct")
    put("s/inner/n", "int16", np.array([[5]], "i2"))
    file["many/f"] = np.array([[one], [matrix]], h5py.ref_dtype)
    put("sparse", "double", MATLAB_sparse=np.uint64(2))
    sparse = scipy.sparse.csc_array(ramp((2, 3), "f8"))
    file["sparse"].update(data=sparse.data, ir=sparse.indices, jc=sparse.indptr)


def fill_zarr(group, variants):
    for name, options in variants.items():
        options = dict(data=ramp((5, 7), "i4"), chunks=(4, 4)) | options
        group.create_array(f"ramps/{name}", **options)
    holes = dict(shape=(2, 3), chunks=(1, 2))
    group.create_array("holes", **holes, dtype="f4", fill_value=np.nan)[1, 2] = 1
    group.create_array("scalar", shape=(), dtype="c8", fill_value=1 + 2j)
    group.create_array("words", shape=(3,), chunks=(2,), dtype=str, fill_value="?")[0] = "Zoë"
    group.create_array("table", data=np.array([(0, 0), (1, 7)], [("id", "u1"), ("v", "f8")]))


def write_zarr_2(path):
    group = zarr.create_group(
        path, zarr_format=2, attributes=dict(odd=np.nan, deep={"a": [1, "b"]})
    )
    compressors = ["Blosc", "Zlib", "GZip", "Zstd", "LZ4", "BZ2", "LZMA"]
    variants = {name: dict(compressors=getattr(numcodecs, name)()) for name in compressors}
    variants["fortran"] = dict(order="F", chunk_key_encoding=dict(name="v2", separator="/"))
    variants["delta"] = dict(filters=[numcodecs.Delta("i4", "i1"), numcodecs.Shuffle(2)])
    variants["scaled"] = dict(filters=[numcodecs.FixedScaleOffset(-3, 2, "i4", "u1")])
    variants["checked"] = dict(filters=[numcodecs.CRC32(), numcodecs.Adler32()])
    fill_zarr(group, variants)
    group.create_array("bits", data=ramp(3) > 0, filters=[numcodecs.PackBits()])
    for name, fill in dict(air=7, lat=0).items():
        attributes = dict(_ARRAY_DIMENSIONS=["lat"], units="degrees_north")
        group.create_array(name, data=ramp(3, "i2"), fill_value=fill, attributes=attributes)
    group.create_array("unknown", data=ramp(3), compressors=numcodecs.Base64())


def write_zarr_3(path):
    level = dict(path="ramps/plain", coordinateTransformations=[dict(type="scale", scale=[2, 3])])
    image = dict(axes=[dict(name=name, unit="micrometer") for name in "yx"], datasets=[level])
    group = zarr.create_group(path, attributes=dict(ome=dict(multiscales=[image])))
    turned = dict(filters=[TransposeCodec(order=(1, 0))])
    variants = dict(plain={}, keys=dict(chunk_key_encoding=dict(name="default", separator=".")))
    variants["turned"] = turned | dict(
        serializer=BytesCodec(endian="big"), compressors=[GzipCodec(), Crc32cCodec()]
    )
    variants["sharded"] = dict(chunks=(2, 2), shards=(4, 6))
    variants["index_first"] = turned | dict(
        chunks=(2, 3), shards=dict(shape=(4, 6), index_location="start")
    )
    variants["packed_shards"] = dict(serializer=ShardingCodec(chunk_shape=(2, 2)))
    fill_zarr(group, variants)
    attributes = dict(_FillValue="AAAAAAAAHEA=", units="degrees_north")
    group.create_array("air", data=ramp(3), dimension_names=["lat"], attributes=attributes)
    group.create_array("lat", data=ramp(3), attributes=dict(units="degrees_north"))
    zarr.consolidate_metadata(path)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for write in (write_filters, write_types, write_links, write_netcdf, write_matlab):
        write()
    with tempfile.TemporaryDirectory() as scratch:
        write_unfinished(Path(scratch))
        write_zarr_2(Path(scratch) / "v2")
        write_zarr_3(Path(scratch) / "v3")
        shutil.make_archive(FOLDER / "v2.zarr", "zip", scratch, "v2")
        shutil.make_archive(FOLDER / "v3.zarr", "zip", Path(scratch) / "v3")
