test_programs += {
  'name': 'console-variables',
  'sources': [files('test-variables.c'), format_fixtures],
  'suite': 'app',
  'dependencies': model_dep,
}
test_programs += {
  'name': 'console-journal',
  'sources': files('test-journal.c'),
  'suite': 'app',
  'dependencies': model_dep,
}
