ui_sources += files(
  'card-grid.c',
  'charts.c',
  'data-panel.c',
  'figure-card.c',
  'model-panel.c',
  'pick-row.c',
  'plot.c',
  'run-table.c',
  'settings-panel.c',
  'train-actions.c',
  'train-files.c',
  'train-page.c',
  'transport-bar.c',
  'watch.c',
)
ui_sources += gnome.compile_resources('train-page-resources', 'train.gresource.xml',
  c_name: 'ts_train_page',
)
