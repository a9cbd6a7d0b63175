format_fixtures = files('fixtures.c')

foreach name : ['csv', 'csv-reading', 'npy', 'readers', 'save', 'statistics']
  test_programs += {
    'name': 'formats-' + name,
    'sources': [files('test-' + name + '.c'), format_fixtures],
    'suite': 'engine',
  }
endforeach
