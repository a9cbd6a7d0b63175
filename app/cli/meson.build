cli_sources = files(
  'devices.c',
  'eval.c',
  'main.c',
  'ops.c',
  'options.c',
  'progress.c',
)

cli = executable('tensorscope-cli', cli_sources,
  dependencies: [render_dep, dependency('json-glib-1.0')],
  install_rpath: get_option('prefix') / get_option('libdir'),
  install: true,
)
