test_programs += {
  'name': 'cli-eval',
  'sources': [files('test-eval.c'), format_fixtures],
  'suite': 'cli',
  'depends': cli,
}
test_programs += {
  'name': 'cli-files',
  'sources': [files('test-files.c'), format_fixtures],
  'suite': 'cli',
  'depends': cli,
}
test_programs += {
  'name': 'cli-render',
  'sources': [files('test-render.c'), format_fixtures],
  'suite': 'cli',
  'depends': cli,
}
