render_sources += files(
  'axes.c',
  'chart.c',
  'curve.c',
  'drift-chart.c',
  'evaluation.c',
  'histograms.c',
  'regression.c',
  'run-chart.c',
  'worst-texts.c',
)
