test_programs += {
  'name': 'render-arrays',
  'sources': [files('test-arrays.c'), format_fixtures],
  'dependencies': render_dep,
  'suite': 'app',
}
