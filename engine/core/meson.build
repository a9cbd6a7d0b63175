engine_sources += files(
  'device.c',
  'dtype-text.c',
  'dict.c',
  'dtype.c',
  'error.c',
  'family.c',
  'formula.c',
  'history.c',
  'interrupt.c',
  'json-text.c',
  'layout.c',
  'ledger.c',
  'library.c',
  'lifetime.c',
  'node.c',
  'scope.c',
  'shape.c',
  'site.c',
  'tensor.c',
  'value.c',
)

engine_parts += static_library('convert', 'convert.c',
  include_directories: engine_include,
  dependencies: gio_dep,
  c_args: ['-ftree-vectorize', '-fno-trapping-math'],
)

engine_headers += [
  'core/autograd.h',
  'core/device.h',
  'core/dtype.h',
  'core/error.h',
  'core/json-text.h',
  'core/scope.h',
  'core/tensor.h',
  'core/value.h',
]

json_dep = dependency('json-glib-1.0')
engine_deps += json_dep

# These are not linked, but loaded on first need: see library.h. Each gives a TS_SONAME_ macro.
loaded_libraries = {
  'BLOSC': 'blosc',
  'BZIP2': 'bz2',
  'DEFLATE': 'libdeflate',
  'LAPACK': 'lapacke',
  'LZ4': 'liblz4',
  'TIFF': 'libtiff-4',
  'VPX': 'vpx',
  'XZ': 'liblzma',
  'ZSTD': 'libzstd',
}
onednn_dep = cc.find_library('dnnl', has_headers: 'dnnl.h', required: get_option('onednn'))
loaded_libraries += onednn_dep.found() ? {'ONEDNN': 'dnnl'} : {}
loaded_headers = []
sonames = configuration_data()
foreach name, package : loaded_libraries
  found = dependency(package, method: 'pkg-config', required: false)
  found = found.found() ? found : cc.find_library(package)
  loaded_headers += found.partial_dependency(compile_args: true)
  soname = run_command(meson.project_source_root() / 'build-aux/find-soname', package,
    cc.cmd_array(), check: true,
  )
  sonames.set_quoted('TS_SONAME_' + name, soname.stdout().strip())
endforeach
engine_deps += loaded_headers
configure_file(output: 'sonames.h', configuration: sonames)
