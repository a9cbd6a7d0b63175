if get_option('gui').disabled()
  subdir_done()
endif

gui_dep = declare_dependency(
  link_with: static_library('harness', 'harness.c',
    include_directories: test_include,
    dependencies: ui_dep.partial_dependency(compile_args: true, includes: true),
  ),
  dependencies: [desk_dep, ui_dep],
)

foreach name : [
  'debugging',
  'desktop',
  'experiments',
  'files',
  'keyboard',
  'overview',
  'project',
  'start',
  'tables',
  'train',
  'walk',
  'window',
]
  test_programs += {
    'name': 'gui-' + name,
    'sources': files('test-' + name + '.c'),
    'suite': 'gui',
    'dependencies': gui_dep,
    'depends': schemas,
  }
endforeach

foreach name : ['scenes', 'views']
  test_programs += {
    'name': 'gui-' + name,
    'sources': [files('test-' + name + '.c'), format_fixtures],
    'suite': 'gui',
    'dependencies': gui_dep,
    'depends': [schemas, cli],
  }
endforeach
