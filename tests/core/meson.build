check_sources = files('../ops/check.c')

test_programs += [
  {'name': 'views', 'sources': files('test-views.c') + check_sources, 'suite': 'engine'},
  {
    'name': 'library',
    'sources': files('test-library.c') + check_sources,
    'dependencies': openmp_dep,
    'suite': 'engine',
  },
]

library_page = meson.project_source_root() / 'docs' / 'c-library.md'
example = executable('library-example',
  custom_target(
    input: library_page,
    output: 'example.c',
    command: [find_program('extract-example'), '@INPUT@'],
    capture: true,
  ),
  dependencies: engine_dep,
)
test('library-example', find_program('check-example'), args: [example, library_page], suite: 'docs')
