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

test('cli-overview', find_program('/usr/bin/python3', 'python3'),
  args: [files('test_overview.py')],
  env: {'TENSORSCOPE_CLI': cli.full_path(), 'OMP_WAIT_POLICY': 'passive'},
  depends: cli,
  suite: 'cli',
)
