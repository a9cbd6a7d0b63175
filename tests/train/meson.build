training_fixture = files('fixture.c')

foreach name : ['training', 'replay', 'fusion', 'faults', 'breakdowns', 'presets', 'logs', 'tables']
  test_programs += {
    'name': 'train-' + name,
    'sources': [files('test-' + name + '.c'), training_fixture, format_fixtures],
    'suite': 'engine',
  }
endforeach

test_programs += {
  'name': 'train-drawing',
  'sources': [files('test-drawing.c'), training_fixture],
  'suite': 'render',
  'dependencies': render_dep,
}

test('train-commands', find_program('/usr/bin/python3', 'python3'),
  args: [files('test_commands.py')],
  env: {'TENSORSCOPE_CLI': cli.full_path(), 'OMP_WAIT_POLICY': 'passive'},
  depends: cli,
  suite: 'cli',
  timeout: 300,
)
