render_sources += files(
  'candidates.c',
  'cloud.c',
  'composite.c',
  'grid.c',
  'heatmap.c',
  'histogram.c',
  'image.c',
  'kinds.c',
  'line.c',
  'scatter.c',
  'slices.c',
  'table.c',
)
