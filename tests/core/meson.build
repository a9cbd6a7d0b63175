check_sources = files('../ops/check.c')

env = find_program('env')

test_programs += [
  {'name': 'views', 'sources': files('test-views.c') + check_sources, 'suite': 'engine'},
  {'name': 'memory', 'sources': files('test-memory.c') + check_sources, 'suite': 'engine'},
  {'name': 'interrupt', 'sources': files('test-interrupt.c') + check_sources, 'suite': 'engine'},
  {'name': 'team', 'sources': files('test-team.c'), 'suite': 'engine', 'dependencies': openmp_dep},
]

device_tests = executable('test-devices', 'test-devices.c', check_sources,
  include_directories: test_include,
  dependencies: [engine_insides_dep, dependency('vulkan')],
  override_options: ['optimization=0'],
)
test('devices', device_tests, suite: 'vulkan', env: test_env, protocol: 'tap', timeout: 600)
test('devices-hardware', env,
  args: ['TENSORSCOPE_VULKAN=validate,poison,hardware', device_tests, '-p', '/vulkan/floats'],
  suite: 'vulkan',
  env: test_env,
  timeout: 600,
)

library_tests = executable('test-library', 'test-library.c', check_sources,
  include_directories: test_include,
  dependencies: [engine_insides_dep, openmp_dep],
  override_options: ['optimization=0'],
)
test('library', library_tests, suite: 'engine', env: test_env, protocol: 'tap', timeout: 600)

# With the tiles and vector loads of a real GPU, and the validation layer's check of the shaders.
test('library-hardware', env,
  args: [
    '-u', 'VK_LAYER_DISABLES', 'TENSORSCOPE_VULKAN=validate,poison,hardware',
    library_tests, '-p', '/vulkan/follows-cpu',
  ],
  suite: 'vulkan',
  env: test_env,
  timeout: 600,
)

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

convolution_tests = executable('test-fast-convolution', 'test-fast-convolution.c',
  dependencies: engine_dep,
  override_options: ['optimization=0'],
)

foreach instructions : ['widest', 'avx2', 'baseline']
  test('kernels-' + instructions, env,
    args: ['TENSORSCOPE_CPU=' + instructions, cli, 'eval', '--device', 'cpu', files('kernels.tscript')],
    suite: 'engine',
    env: test_env,
    timeout: 600,
  )
  test('channels-' + instructions, env,
    args: ['TENSORSCOPE_CPU=' + instructions, cli, 'eval', '--device', 'cpu', files('channels.tscript')],
    suite: 'engine',
    env: test_env,
    timeout: 600,
  )
  test('fast-convolution-' + instructions, env,
    args: ['TENSORSCOPE_CPU=' + instructions, convolution_tests],
    suite: 'engine',
    env: test_env,
    protocol: 'tap',
    timeout: 600,
  )
endforeach

test('channels-vulkan', cli,
  args: ['eval', '--device', 'vulkan', files('channels.tscript')],
  suite: 'vulkan',
  env: test_env,
  timeout: 600,
)
