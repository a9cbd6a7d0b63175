foreach name : ['arrays', 'labels']
  test_programs += {
    'name': 'render-' + name,
    'sources': [files('test-' + name + '.c'), format_fixtures],
    'dependencies': render_dep,
    'suite': 'app',
  }
endforeach
