engine_sources += files(
  'along.c',
  'device.c',
  'dtype.c',
  'error.c',
  'formula.c',
  'history.c',
  'interrupt.c',
  'layout.c',
  'map.c',
  'node.c',
  'nominal.c',
  'place.c',
  'print.c',
  'products.c',
  'scope.c',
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
  'core/scope.h',
  'core/tensor.h',
  'core/value.h',
]
