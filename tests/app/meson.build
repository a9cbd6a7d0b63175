desk_dep = declare_dependency(
  link_with: static_library('desk', 'desk.c', 'home.c', 'loop.c',
    include_directories: test_include,
    dependencies: model_dep,
  ),
  dependencies: model_dep,
)

foreach name : ['document', 'files', 'jobs', 'transport']
  test_programs += {
    'name': 'app-' + name,
    'sources': files('test-' + name + '.c'),
    'suite': 'app',
    'dependencies': [desk_dep, dependency('sqlite3')],
    'depends': schemas,
  }
endforeach
