test_env = environment({
  'G_DEBUG': 'fatal-warnings',
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'OMP_WAIT_POLICY': 'passive',
  'TENSORSCOPE_VULKAN': 'validate,poison',
  # The layer's check of a shader takes a second for each pipeline, so one test alone keeps it.
  'VK_LAYER_DISABLES': 'VK_VALIDATION_FEATURE_DISABLE_SHADERS_EXT',
})
test_include = include_directories('.')

# Each folder adds {'name', 'sources', 'suite'} and, if needed, 'dependencies' and 'depends'.
# The suite 'engine' runs once more under the sanitizers.
test_programs = []

subdir('core')
subdir('ops')
subdir('formats')
subdir('script')
subdir('train')
subdir('project')
subdir('render')
subdir('console')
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
    is_parallel: program['suite'] != 'gui', # windows on one screen take each other's focus
    timeout: 600,
  )
endforeach
