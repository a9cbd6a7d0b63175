openmp_dep = dependency('openmp')

engine_deps += openmp_dep
engine_parts += static_library('cpu',
  'chain-link.c', 'chain.c', 'device.c', 'gather.c', 'library.c', 'memory.c', 'room.c',
  'team.c', 'threads.c',
  include_directories: engine_include,
  dependencies: [gio_dep, openmp_dep],
)

kernel_sources = files(
  'kernels/compiled.c',
  'kernels/convolve.c',
  'kernels/correlate.c',
  'kernels/direct.c',
  'kernels/image.c',
  'kernels/instructions.c',
  'kernels/map.c',
  'kernels/order.c',
  'kernels/pack.c',
  'kernels/panel.c',
  'kernels/pool.c',
  'kernels/product.c',
  'kernels/random.c',
  'kernels/reduce.c',
  'kernels/variant.c',
)

float32_sources = files(
  'kernels/attention.c',
  'kernels/depthwise.c',
  'kernels/moments.c',
  'kernels/norm.c',
  'kernels/rows.c',
  'kernels/sparse.c',
  'kernels/winograd-correlate.c',
  'kernels/winograd.c',
)

instruction_sets = {
  'baseline': [],
  'avx2': ['-mavx2', '-mfma'],
  'avx512': ['-mavx512vl', '-mavx512dq', '-mavx512bw', '-mfma', '-mprefer-vector-width=512'],
}
variants = [['float32', 'baseline'], ['float64', 'baseline'], ['int64', 'baseline']]
if host_machine.cpu_family() == 'x86_64'
  variants += [['float32', 'avx2'], ['float32', 'avx512'], ['float64', 'avx2']]
endif

foreach variant : variants
  name = '_'.join(variant)
  engine_parts += static_library(name, kernel_sources,
    variant[0] == 'float32' ? float32_sources : [],
    include_directories: engine_include,
    dependencies: gio_dep,
    c_args: instruction_sets[variant[1]] + [
      '-DVARIANT=' + name,
      '-DFOR_' + variant[0].to_upper(),
      '-fopenmp-simd',
      '-ffp-contract=fast',
      '-fno-math-errno',
      '-fno-trapping-math',
      variant[0] == 'int64' ? '-fwrapv' : '-fno-wrapv',
    ],
  )
endforeach

engine_sources += files('fourier.cpp', 'lapack.c')
engine_deps += dependency('kissfft-float', 'kissfft', include_type: 'system').partial_dependency(
  compile_args: true,
)
