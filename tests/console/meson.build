test_programs += {
  'name': 'console-variables',
  'sources': [files('test-variables.c'), format_fixtures],
  'suite': 'render',
  'dependencies': model_dep,
}
