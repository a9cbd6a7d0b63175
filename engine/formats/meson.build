engine_headers += [
  'formats/array.h',
  'formats/compare.h',
  'formats/file.h',
  'formats/format.h',
  'formats/monitor.h',
  'formats/npy.h',
  'formats/statistics.h',
]
