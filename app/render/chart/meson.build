render_sources += files(
  'axes.c',
  'chart.c',
  'curve.c',
  'evaluation.c',
  'histograms.c',
  'run-chart.c',
)
