"""Write the samples in checkpoints/ with each format's own library, and what it reads from them.

Usage: write_checkpoints.py PYTHON2

It needs torch, gguf, onnx and joblib, and a Python 2 with NumPy. In expected.npz a key is
"FILE:MEMBER", and the values are complex128.
"""

import argparse
import collections
import gzip
import io
import json
import os
import pickle
import struct
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path
from unittest import mock

import gguf
import joblib
import ml_dtypes
import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

RANDOM = np.random.default_rng(0)
CUBE = (np.arange(24).reshape(2, 3, 4) / 4 - 2).astype("f4")
X = torch.tensor(CUBE)
Pair = collections.namedtuple("Pair", "left right")
expected = {}


class Subclass(torch.Tensor):
    pass


def expect(file, value, name=""):
    if isinstance(value, torch.Tensor):
        value = value.dequantize() if value.is_quantized else value.to_dense()
        value = value.detach().resolve_conj().resolve_neg().to(torch.complex128).numpy()
    if isinstance(value, np.ndarray) and value.dtype.names:
        value = {field: value[field] for field in value.dtype.names}
    if isinstance(value, np.ndarray) and value.dtype == object:
        expect(file, value.item() if value.size == 1 else list(value.ravel("F")), name)
    elif isinstance(value, np.ndarray):
        expected[f"{file}:{name or Path(file).stem}"] = np.asarray(value).astype("c16")
    elif isinstance(value, (dict, list, tuple)):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            expect(file, part, f"{name}.{key}" if name else str(key))


def save(file, value, members=None, **options):
    torch.save(value, file, **options)
    expect(file, value if members is None else members)


def write_pytorch():
    net = torch.nn.Sequential(torch.nn.Linear(4, 3), torch.nn.BatchNorm1d(3))
    optimizer = torch.optim.Adam(net.parameters())
    net(X).square().sum().backward()
    optimizer.step()
    state = dict(model=net.state_dict(), optimizer=optimizer.state_dict(), epoch=3, note="é")
    save("training.ckpt", state | dict(args=argparse.Namespace(lr=0.25), seed=2**64 - 1))
    save("module.pt", net, net.state_dict())
    with mock.patch("torch.serialization.get_source_lines_and_file", lambda _: ([""], 0, "a.py")):
        save("legacy-module.pt", net, net.state_dict(), _use_new_zipfile_serialization=False)
    scripted = torch.jit.trace(net.eval(), X)
    scripted.save("script.pt")
    with zipfile.ZipFile("script.pt") as archive:  # the code has this machine's paths
        kept = {n: archive.read(n) for n in archive.namelist() if "/code/" not in n}
    with zipfile.ZipFile("script.pt", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in kept.items():
            archive.writestr(name, data)
    expect("script.pt", net.state_dict())

    z = torch.complex(X, X.flip(0))
    names = "bool uint8 int8 int16 int32 int64 uint16 uint32 uint64 float16 bfloat16 float64"
    names += " float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz float8_e8m0fnu"
    kinds = {name: (X + 2).to(getattr(torch, name))[1] for name in names.split()}
    kinds |= dict(complex32=z.to(torch.complex32), complex128=z.to(torch.complex128))
    kinds |= dict(turned=X.mT, part=X[1, 1:, ::2], wide=X[0, :1].expand(3, 4), empty=X[:, :0])
    kinds |= dict(scalar=X[1, 1, 1], conj=z.conj(), neg=z.clone().conj().imag)
    kinds |= dict(parameter=torch.nn.Parameter(X), subclass=X.as_subclass(Subclass))
    save("kinds.pt", kinds)
    save("legacy.pth", kinds, _use_new_zipfile_serialization=False)
    save("protocol4.pth", [X], _use_new_zipfile_serialization=False, pickle_protocol=4)
    save("bare.pt", X)
    swapped = torch.tensor(CUBE.byteswap())
    with mock.patch("sys.byteorder", "big"):
        save("big-endian.pt", {"x": swapped}, {"x": X})

    scales, zeros = torch.tensor([0.1, 0.03, 0.7]), torch.tensor([3, 0, 9])
    types = ["qint8", "quint8", "qint32", "quint4x2", "quint2x4"]
    quantised = {t: torch.quantize_per_tensor(X, 0.3, 2, getattr(torch, t)) for t in types}
    quantised["turned"] = quantised["qint8"].mT[1]
    quantised["channels"] = torch.quantize_per_channel(X, scales, zeros, 1, torch.qint8)
    quantised["rows"] = torch.quantize_per_channel(X[1], scales, zeros / 2, 0, torch.quint8)
    quantised["nibbles"] = torch.quantize_per_channel(X[1], scales, zeros / 2, 0, torch.quint4x2)
    save("quantised.pt", quantised)

    m = torch.tensor(RANDOM.integers(-3, 9, (4, 6)) * (RANDOM.random((4, 6)) < 0.4)).float()
    deep = torch.stack([m, 2 * m])
    sparse = dict(coo=deep.to_sparse(), hybrid=deep.to_sparse(2), none=(0 * m).to_sparse())
    sparse |= dict(csr=m.to_sparse_csr(), csc=m.to_sparse_csc(), batch=deep.to_sparse_csc())
    sparse |= dict(bsr=m.to_sparse_bsr((2, 3)), bsc=deep.to_sparse_bsc((2, 2)))
    sparse["rest"] = deep.movedim(0, 2).to_sparse_bsr((2, 3), 1)
    sparse["twice"] = torch.sparse_coo_tensor([[2, 0, 2], [1, 1, 1]], [5, 6, 7], (3, 2))
    save("sparse.pt", sparse)

    shards = {"shard-1.bin": {"a": X}, "shard-2.bin": {"b": X[0]}}
    for file, part in shards.items():
        torch.save(part, file)
        expect("shards.bin.index.json", part)
    places = {name: file for file, part in shards.items() for name in part}
    Path("shards.bin.index.json").write_text(json.dumps({"weight_map": places}) + "\n")


def write_pytorch_tar():
    """PyTorch no longer writes these, but it still reads them."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, value):
            return "9" if value is X else None

    def dumps(*values):
        return b"".join(pickle.dumps(value, 2) for value in values)

    Pickler(root := io.BytesIO(), 2).dump(collections.OrderedDict(w=X))
    files = dict(sys_info=dumps({}), pickle=root.getvalue())
    files["tensors"] = dumps(1, (9, 7, torch.FloatTensor)) + struct.pack("6q", 2, 3, 2, 1, 4, 5)
    files["storages"] = dumps(1, (7, "cpu", torch.FloatStorage)) + struct.pack("q", 24)
    files["storages"] += CUBE.tobytes() + dumps([])
    with tarfile.open("oldest.pth", "w", format=tarfile.PAX_FORMAT) as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mtime = len(data), 0.5
            archive.addfile(entry, io.BytesIO(data))
    expect("oldest.pth", torch.load("oldest.pth", weights_only=False))


def write_pickles():
    records = np.zeros(2, np.dtype([("id", "u1"), ("at", [("x", ">f8")]), ("v", "i2", 3)], True))
    records["id"], records["at"]["x"], records["v"] = [1, 2], [0.5, 7], [[1, 2, 3], [4, 5, 6]]
    cells = np.empty((2, 2), object)
    cells[0, 0], cells[0, 1], cells[1, 0], cells[1, 1] = CUBE[0], CUBE[1], CUBE[0, 0], None
    arrays = collections.OrderedDict(c=CUBE, f=np.asfortranarray(CUBE), k=CUBE.transpose(1, 2, 0))
    arrays |= dict(big=CUBE.astype(">i2"), bytes=np.arange(256, dtype="u1"), empty=CUBE[:0])
    arrays |= dict(records=records, cells=cells, pair=Pair(CUBE[0], CUBE > 0), scalar=np.array(2j))
    arrays |= dict(keys={3: CUBE[0], (1, "a"): CUBE[1], b"raw": CUBE[0], 2.0: CUBE[1]})
    arrays |= dict(half=CUBE.astype(ml_dtypes.bfloat16), loss=np.float32(0.5), name=np.str_("né"))
    arrays |= dict(times=np.array([1, 2], "M8[ms]"), sizes=[1, 2.5], classes=["cat", "dog"])
    arrays["mixed"] = np.array([(1.5, None), (2, None)], [("x", "f8"), ("who", "O")])
    for protocol in range(6):
        file = f"protocol{protocol}.pkl"
        masked = np.ma.masked_less(CUBE, 0)
        more = dict(tensor=X.mT, labels=list(range(100)), masked=masked)
        Path(file).write_bytes(pickle.dumps(arrays | more, protocol))
        expect(file, arrays | more | {"labels": np.arange(100), "masked.mask": masked.mask})
    Path("packed.pkl.gz").write_bytes(gzip.compress(pickle.dumps(((CUBE, CUBE[0]),), 2), mtime=0))
    expect("packed.pkl.gz", ((CUBE, CUBE[0]),))
    Path("several.pkl").write_bytes(pickle.dumps(CUBE) + pickle.dumps({"x": CUBE[0]}))
    expect("several.pkl", [CUBE, {"x": CUBE[0]}])
    np.save("dict.npy", dict(arrays))
    expect("dict.npy", arrays)
    np.savez_compressed("objects.npz", plain=CUBE, cells=cells, one={"x": CUBE})
    expect("objects.npz", dict(np.load("objects.npz", allow_pickle=True)))
    for file, level in {"plain.joblib": 0, "zlib.joblib": 3}.items():
        joblib.dump(arrays, file, compress=level)
        expect(file, arrays)


def write_python2():
    program = """if True:
        import collections, cPickle, numpy
        data = numpy.arange(256, dtype="u1").reshape(2, 128)
        value = collections.OrderedDict(data=data, labels=range(70), name="it's", big=2 ** 40)
        for protocol in 0, 2:
            cPickle.dump(value, open("python2-%d" % protocol, "wb"), protocol)
    """
    subprocess.run([sys.argv[1], "-c", program], check=True)
    for file in ("python2-0", "python2-2"):
        value = pickle.loads(Path(file).read_bytes(), encoding="latin1")
        expect(file, value | {"labels": np.array(value["labels"])})


def write_gguf(file, tensors, **options):
    writer = gguf.GGUFWriter(file, "llama", **options)
    writer.add_token_list(["a", "é"])
    writer.add_context_length(2048)
    for name, (data, kind) in tensors.items():
        writer.add_tensor(name, data.copy(), raw_dtype=kind)
    values = {
        k: v if kind is None else gguf.dequantize(v, kind) for k, (v, kind) in tensors.items()
    }
    expect(writer.format_shard_names(Path(file))[0].name, values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_ggufs():
    plain = {code: (CUBE.astype(code), None) for code in ["f2", "f4", "f8", "i1", "i2", "i4", "i8"]}
    tensors = dict(plain)
    for kind in gguf.quants._type_traits:
        length, size = gguf.GGML_QUANT_SIZES[kind]
        while True:
            data = RANDOM.integers(0, 256, (2, 256 // length * size), "u1")
            if np.isfinite(gguf.dequantize(data, kind)).all():
                break
        tensors[kind.name] = data, kind
    write_gguf("types.gguf", tensors)
    write_gguf("big-endian.gguf", plain, endianess=gguf.GGUFEndian.BIG)
    write_gguf("split.gguf", plain, split_max_tensors=4)


def write_onnx():
    tensors = []
    for name, number in onnx.TensorProto.DataType.items():
        if name in ("UNDEFINED", "STRING"):
            continue
        values = CUBE.ravel()[:21].reshape(3, 7) * (0.5 if name == "INT2" else 1)
        values = np.abs(values) + 0.5 if "UINT" in name or "E8M0" in name else values
        values = values.astype(helper.tensor_dtype_to_np_dtype(number))
        tensors.append(numpy_helper.from_array(values, f"raw.{name}"))
        tensors.append(helper.make_tensor(f"listed.{name}", number, values.shape, values))
    inner, constant = (numpy_helper.from_array(CUBE, name) for name in ("inner", "constant"))
    branch = helper.make_graph([], "branch", [], [], [inner])
    nodes = [
        helper.make_node("If", ["test"], ["out"], then_branch=branch),
        helper.make_node("Constant", [], ["constant"], value=constant),
        helper.make_node("Constant", [], ["axes"], value=numpy_helper.from_array(np.arange(2))),
    ]
    sparse = []
    for name, places in dict(flat=[1, 5], pairs=[[0, 1], [1, 2]]).items():
        values = numpy_helper.from_array(np.array([3, 4], "f4"), name)
        indices = numpy_helper.from_array(np.array(places))
        sparse.append(helper.make_sparse_tensor(values, indices, [2, 3]))
        expect("types.onnx", np.array([[0, 3, 0], [0, 0, 4]]), name)
    graph = helper.make_graph(nodes, "g", [], [], tensors, sparse_initializer=sparse)
    onnx.save(helper.make_model(graph, producer_name="test"), "types.onnx")
    for tensor in [*tensors, inner, constant]:
        expect("types.onnx", numpy_helper.to_array(tensor), tensor.name)

    outside = helper.make_model(helper.make_graph([], "g", [], [], [inner, constant]))
    options = dict(save_as_external_data=True, location="outside.data", size_threshold=0)
    onnx.save(outside, "outside.onnx", **options)
    expect("outside.onnx", dict(inner=CUBE, constant=CUBE))


def main():
    folder = Path(__file__).with_name("checkpoints")
    folder.mkdir(exist_ok=True)
    os.chdir(folder)
    for old in Path().iterdir():
        old.unlink()
    torch.manual_seed(0)
    write_pytorch()
    write_pytorch_tar()
    write_pickles()
    write_python2()
    write_ggufs()
    write_onnx()
    np.savez_compressed("expected.npz", **expected)


if __name__ == "__main__":
    main()
