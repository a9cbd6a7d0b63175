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
