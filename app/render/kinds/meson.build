render_sources += files(
  'candidates.c',
  'grid.c',
  'heatmap.c',
  'histogram.c',
  'image.c',
  'kinds.c',
  'line.c',
  'table.c',
)
