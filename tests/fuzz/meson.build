# libFuzzer targets, which build-aux/fuzz builds and runs. Any other build only compiles them.
fuzz_targets = [
  'csv',
  'npy',
  'records',
  'safetensors',
  'script',
]

foreach name : fuzz_targets
  target = static_library('fuzz-' + name, name + '.c', dependencies: engine_dep)
  if get_option('fuzz')
    executable('fuzz-' + name, link_whole: target, dependencies: engine_dep,
      link_args: '-fsanitize=fuzzer',
    )
  endif
endforeach
