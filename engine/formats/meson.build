engine_sources += files(
  'archive/inflate.c',
  'archive/spool.c',
  'archive/zip-reader.c',
  'archive/zip-writer.c',
  'checkpoint/chdata.c',
  'checkpoint/eddl.c',
  'checkpoint/safetensors.c',
  'compare.c',
  'file.c',
  'format.c',
  'image/idx.c',
  'image/image.c',
  'image/pixbuf-checks.c',
  'image/pixbuf.c',
  'image/png.c',
  'image/tiff-tags.c',
  'load.c',
  'numpy/npy-header.c',
  'numpy/npy.c',
  'numpy/npz.c',
  'raw.c',
  'replace.c',
  'save.c',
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
)

engine_headers += [
  'formats/compare.h',
  'formats/file.h',
  'formats/format.h',
  'formats/numpy/npy.h',
  'formats/replace.h',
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
  dependency('gio-unix-2.0'),
  dependency('libpng'),
  dependency('zlib'),
]
