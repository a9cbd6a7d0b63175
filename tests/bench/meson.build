executable('bench-drawing', 'drawing.c', dependencies: render_dep)
if not get_option('gui').disabled()
  executable('bench-training', 'training.c',
    c_args: [
      '-DCLI="@0@"'.format(cli.full_path()),
      '-DSCHEMAS="@0@"'.format(meson.project_build_root() / 'data'),
    ],
    include_directories: test_include,
    dependencies: gui_dep,
  )
  executable('bench-viewer', 'viewer.c', dependencies: ui_dep)
endif

executable('bench-time-script', 'time-script.c', dependencies: engine_dep)
