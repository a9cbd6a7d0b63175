engine_sources += files(
  'archive/inflate.c',
  'archive/packed.c',
  'archive/zip-reader.c',
  'archive/zip-writer.c',
  'checkpoint/chdata.c',
  'checkpoint/eddl.c',
  'checkpoint/pytorch-tar.c',
  'checkpoint/pytorch-writer.c',
  'checkpoint/pytorch.c',
  'checkpoint/safetensors.c',
  'checkpoint/shards.c',
  'codecs/checksums.c',
  'codecs/decompress.c',
  'codecs/filters.c',
  'codecs/shuffle.c',
  'compare.c',
  'export.c',
  'file.c',
  'gguf/gguf.c',
  'gguf/types.c',
  'grouped.c',
  'image/idx.c',
  'image/image.c',
  'image/pixbuf-checks.c',
  'image/pixbuf.c',
  'image/png.c',
  'image/tiff-tags.c',
  'library.c',
  'load.c',
  'member.c',
  'metadata.c',
  'numpy/npy-header.c',
  'numpy/npy.c',
  'numpy/npz.c',
  'onnx/onnx.c',
  'onnx/protobuf.c',
  'onnx/tensor.c',
  'open.c',
  'output.c',
  'path.c',
  'pickle/dtype.c',
  'pickle/machine.c',
  'pickle/ndarray.c',
  'pickle/pickle.c',
  'pickle/storage.c',
  'pickle/strided.c',
  'pickle/tensor.c',
  'pickle/text.c',
  'pickle/value.c',
  'pickle/walk.c',
  'raw.c',
  'replace.c',
  'save.c',
  'sparse.c',
  'stack/frames.c',
  'stack/naming.c',
  'stack/pattern.c',
  'stack/stack.c',
  'table.c',
  'text/csv-cells.c',
  'text/csv-header.c',
  'text/csv-layout.c',
  'text/csv-rows.c',
  'text/csv-totals.c',
  'text/csv-values.c',
  'text/csv-words.c',
  'text/csv-writer.c',
  'text/csv.c',
  'text/times.c',
  'typestr.c',
)

engine_headers += [
  'formats/compare.h',
  'formats/export.h',
  'formats/file.h',
  'formats/format.h',
  'formats/metadata.h',
  'formats/numpy/npy.h',
  'formats/replace.h',
  'formats/stack.h',
]

# Programs may include these headers by their released paths.
foreach name, folder : {
  'array.h': '../array',
  'monitor.h': '../array',
  'npy.h': 'numpy',
  'statistics.h': '../array',
  'vector.h': '../array',
}
  install_symlink(name,
    pointing_to: folder / name,
    install_dir: get_option('includedir') / 'tensorscope/formats',
  )
endforeach

engine_deps += [
  dependency('gdk-pixbuf-2.0'),
  dependency('libpng'),
  dependency('zlib'),
]

# These are not linked, but loaded on first need: see library.h. Each gives a TS_SONAME_ macro.
loaded_libraries = {
  'BLOSC': 'blosc',
  'BZIP2': 'bz2',
  'DEFLATE': 'libdeflate',
  'LZ4': 'liblz4',
  'XZ': 'liblzma',
  'ZSTD': 'libzstd',
}
sonames = configuration_data()
foreach name, package : loaded_libraries
  found = dependency(package, method: 'pkg-config', required: false)
  found = found.found() ? found : cc.find_library(package)
  engine_deps += found.partial_dependency(compile_args: true)
  soname = run_command(meson.project_source_root() / 'build-aux/find-soname', package,
    cc.cmd_array(), check: true,
  )
  sonames.set_quoted('TS_SONAME_' + name, soname.stdout().strip())
endforeach
configure_file(output: 'sonames.h', configuration: sonames)
