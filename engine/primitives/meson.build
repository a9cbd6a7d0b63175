engine_sources += files(
  'axis.c',
  'broadcast.c',
  'host.c',
  'map.c',
  'new.c',
  'nominal.c',
  'place.c',
  'print-value.c',
  'print.c',
  'products.c',
)
