cli_sources = files(
  'convert.c',
  'devices.c',
  'diff.c',
  'eval.c',
  'info.c',
  'metadata.c',
  'graph.c',
  'main.c',
  'ops.c',
  'options.c',
  'progress.c',
  'project.c',
  'render.c',
  'report.c',
  'train-data.c',
  'train.c',
)

cli = executable('tensorscope-cli', cli_sources,
  dependencies: [render_dep, json_dep],
  install_rpath: get_option('prefix') / get_option('libdir'),
  install: true,
)
