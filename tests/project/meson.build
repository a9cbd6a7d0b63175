foreach name : ['project', 'disasters']
  test_programs += {
    'name': 'project-' + name,
    'sources': [files('test-' + name + '.c', 'folder.c'), training_fixture, format_fixtures],
    'suite': 'engine',
    'dependencies': dependency('sqlite3'),
  }
endforeach
