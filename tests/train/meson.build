training_fixture = files('fixture.c')

foreach name : [
  'training', 'replay', 'fusion', 'faults', 'breakdowns', 'presets', 'logs', 'tables', 'variables',
  'asking', 'editing',
]
  test_programs += {
    'name': 'train-' + name,
    'sources': [files('test-' + name + '.c'), training_fixture, format_fixtures],
    'suite': 'engine',
  }
endforeach

test_programs += {
  'name': 'train-mapped-data',
  'sources': [files('test-mapped-data.c'), format_fixtures],
  'suite': 'engine',
}

test_programs += {
  'name': 'train-lazy-data',
  'sources': [files('test-lazy-data.c'), training_fixture],
  'suite': 'engine',
}

test_programs += {
  'name': 'train-generated',
  'sources': [files('test-generated.c'), training_fixture],
  'suite': 'engine',
  'depends': custom_target(
    input: 'model_maker.py',
    output: 'models.txt',
    command: [find_program('python3'), '@INPUT@', '@OUTPUT@'],
    build_by_default: true,
  ),
}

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

test('train-experiments', find_program('/usr/bin/python3', 'python3'),
  args: [files('test_experiments.py')],
  env: {'TENSORSCOPE_CLI': cli.full_path(), 'OMP_WAIT_POLICY': 'passive'},
  depends: cli,
  suite: 'cli',
  timeout: 300,
)
