test_env = environment({
  'G_DEBUG': 'fatal-warnings',
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'OMP_WAIT_POLICY': 'passive',
})
test_include = include_directories('.')

# Each folder adds {'name', 'sources', 'suite'} and, if needed, 'dependencies' and 'depends'.
# The suite 'engine' runs once more under the sanitizers.
test_programs = []

subdir('core')
subdir('ops')
subdir('vulkan')
subdir('formats')
subdir('script')
subdir('train')
subdir('project')
subdir('render')
subdir('cli')
subdir('gui')
subdir('desktop')
subdir('fuzz')
subdir('bench')

foreach program : test_programs
  test(program['name'],
    executable('test-' + program['name'], program['sources'],
      include_directories: test_include,
      dependencies: [engine_dep, program.get('dependencies', [])],
      override_options: ['optimization=0'],
    ),
    suite: program['suite'],
    depends: program.get('depends', []),
    env: test_env,
    protocol: 'tap',
    timeout: 600,
  )
endforeach
