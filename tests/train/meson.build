training_fixture = files('fixture.c')

foreach name : ['training', 'replay', 'faults', 'presets', 'logs']
  test_programs += {
    'name': 'train-' + name,
    'sources': [files('test-' + name + '.c'), training_fixture],
    'suite': 'engine',
  }
endforeach
