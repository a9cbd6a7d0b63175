foreach name : ['export', 'handing_over', 'state', 'table']
  test('python-' + name, find_program('../../build-aux/python'),
    args: ['-m', 'pytest', '-q', '-p', 'no:cacheprovider', files('test_' + name + '.py')],
    env: test_variables + {
      'OMP_NUM_THREADS': '1',
      'PYTHONPATH': meson.project_source_root() / 'python',
      'TENSORSCOPE_CLI': cli.full_path(),
    },
    depends: cli,
    suite: 'python',
    timeout: 900,
  )
endforeach
