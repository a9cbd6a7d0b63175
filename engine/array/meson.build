engine_sources += files(
  'array.c',
  'cache.c',
  'chunked.c',
  'columns.c',
  'compare.c',
  'computed.c',
  'cursor.c',
  'difference.c',
  'distribution.c',
  'error.c',
  'from-tensor.c',
  'lazy.c',
  'literal.c',
  'mapping.c',
  'memory.c',
  'monitor.c',
  'pass.c',
  'read.c',
  'rescale.c',
  'source.c',
  'spool.c',
  'stamp.c',
  'statistics.c',
  'tensor.c',
  'unpack.c',
)

engine_headers += [
  'array/array.h',
  'array/compare.h',
  'array/monitor.h',
  'array/spool.h',
  'array/statistics.h',
  'array/vector.h',
]

engine_deps += [dependency('gio-unix-2.0'), dependency('openmp')]
