test_variables = {
  'G_DEBUG': 'fatal-warnings',
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'OMP_WAIT_POLICY': 'passive',
  'TENSORSCOPE_VULKAN': 'validate,poison',
  # The layer's check of a shader takes a second for each pipeline, so one test alone keeps it.
  'VK_LAYER_DISABLES': 'VK_VALIDATION_FEATURE_DISABLE_SHADERS_EXT',
}
test_env = environment(test_variables)

# GTK keeps much until the process ends. The harness checks that each window and document goes.
gui_env = environment(test_variables + {'LSAN_OPTIONS': 'detect_leaks=0'})
test_include = include_directories('.')

# Each folder adds {'name', 'sources', 'suite'} and, if needed, 'dependencies' and 'depends'.
# The suites 'engine', 'app' and 'gui' run once more under the sanitizers.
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
subdir('python')
subdir('app')
subdir('gui')
subdir('desktop')
subdir('layout')

subdir('fuzz')
subdir('bench')

foreach program : test_programs
  test(program['name'],
    executable('test-' + program['name'], program['sources'],
      include_directories: test_include,
      dependencies: [
        program['suite'] == 'engine' ? engine_insides_dep : engine_dep,
        program.get('dependencies', []),
      ],
      override_options: ['optimization=0'],
    ),
    suite: program['suite'],
    depends: program.get('depends', []),
    env: program['suite'] == 'gui' ? gui_env : test_env,
    protocol: 'tap',
    is_parallel: program['suite'] != 'gui', # windows on one screen take each other's focus
    timeout: 600,
  )
endforeach
