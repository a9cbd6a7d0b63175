gio_dep = dependency('gio-2.0', version: '>= 2.74')
math_dep = cc.find_library('m')

# Each part adds its files, its public headers and what it links to.
engine_sources = []
engine_headers = []
engine_deps = [gio_dep, math_dep]
engine_parts = []
engine_include = include_directories('.')

subdir('core')
subdir('cpu')
subdir('vulkan')
subdir('ops')
subdir('array')
subdir('formats')
subdir('script')
subdir('train')
subdir('project')

libtensorscope = shared_library('tensorscope', engine_sources,
  include_directories: [root_include, engine_include],
  dependencies: engine_deps,
  link_whole: engine_parts,
  c_args: ['-fno-semantic-interposition'],
  link_args: ['-Wl,-Bsymbolic-functions'],
  version: meson.project_version(),
  install: true,
)

engine_dep = declare_dependency(
  link_with: libtensorscope,
  include_directories: [root_include, engine_include],
  dependencies: [gio_dep, math_dep],
)

install_headers('tensorscope.h', engine_headers, subdir: 'tensorscope', preserve_path: true)

import('pkgconfig').generate(libtensorscope,
  name: 'tensorscope',
  description: 'Tensors, autograd and replayable training on the CPU and Vulkan',
  requires: [gio_dep],
  subdirs: 'tensorscope',
)
