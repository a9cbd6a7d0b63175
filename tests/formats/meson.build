format_fixtures = files('fixtures.c')

format_tests = [
  'blocks',
  'checkpoints',
  'chunks',
  'csv',
  'csv-reading',
  'derived',
  'npy',
  'readers',
  'save',
  'stack',
  'statistics',
]

foreach name : format_tests
  test_programs += {
    'name': 'formats-' + name,
    'sources': [files('test-' + name + '.c'), format_fixtures],
    'suite': 'engine',
  }
endforeach

foreach name : ['fits', 'tiff', 'volumes']
  test_programs += {
    'name': 'formats-' + name,
    'sources': [files('test-' + name + '.c', 'imaging.c'), format_fixtures],
    'suite': 'engine',
  }
endforeach

foreach name : ['hdf5', 'matlab', 'netcdf', 'zarr']
  test_programs += {
    'name': 'formats-' + name,
    'sources': [files('test-' + name + '.c', 'imaging.c', 'scientific.c'), format_fixtures],
    'suite': 'engine',
  }
endforeach
