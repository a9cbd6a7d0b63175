# The cases run four times over: with each set of CPU instructions, and on Vulkan.
op_cases = executable('test-op-cases', 'test-cases.c', check_sources,
  include_directories: test_include,
  dependencies: [engine_insides_dep, dependency('zlib')],
  override_options: ['optimization=0'],
)
on_cpu = []
foreach way : ['cpu', 'strided', 'finite-differences', 'failing-allocations', 'coverage']
  on_cpu += ['-p', '/ops/' + way]
endforeach

foreach name, run : {
  'op-cases': ['engine', [], on_cpu],
  'op-cases-avx2': ['engine', ['TENSORSCOPE_CPU=avx2'], ['-p', '/ops/cpu']],
  'op-cases-baseline': ['engine', ['TENSORSCOPE_CPU=baseline'], ['-p', '/ops/cpu']],
  'op-cases-vulkan': ['vulkan', [], ['-p', '/ops/vulkan']],
}
  test(name, env,
    args: [run[1], op_cases, run[2]],
    suite: run[0],
    env: test_env,
    timeout: 900,
    priority: run[0] == 'vulkan' ? 1 : 0,
  )
endforeach

test_programs += [
  {'name': 'op-table', 'sources': files('test-table.c') + check_sources, 'suite': 'engine'},
]

test('operations-page', executable('write-reference', 'write-reference.c', dependencies: engine_insides_dep),
  args: meson.project_source_root() / 'docs' / 'operations.md',
  suite: 'docs',
)
