engine_sources += files(
  'array.c',
  'columns.c',
  'compare.c',
  'distribution.c',
  'literal.c',
  'mapping.c',
  'monitor.c',
  'pass.c',
  'read.c',
  'statistics.c',
  'tensor.c',
)

engine_headers += [
  'array/array.h',
  'array/compare.h',
  'array/monitor.h',
  'array/statistics.h',
  'array/vector.h',
]

engine_deps += [dependency('openmp')]
