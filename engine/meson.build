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
subdir('primitives')
subdir('ops')
subdir('array')
subdir('formats')
subdir('script')
subdir('train')
subdir('project')

hdf5_server = executable('tensorscope-hdf5', hdf5_server_sources,
  include_directories: [root_include, engine_include],
  dependencies: [
    gio_dep,
    dependency('zlib'),
    dependency('hdf5', version: '>= 1.10.5', method: 'pkg-config', include_type: 'system'),
    loaded_headers,
  ],
  c_args: '-DH5_USE_110_API',
  install: true,
  install_dir: get_option('libdir') / 'tensorscope',
)

# The library exports what its installed headers declare, and no more.
public_headers = files('tensorscope.h', engine_headers)
exports = custom_target(
  input: public_headers,
  output: 'exports.map',
  command: [find_program('python3'), files('../build-aux/list_exports.py'), '@INPUT@'],
  capture: true,
)

libtensorscope = shared_library('tensorscope', engine_sources,
  include_directories: [root_include, engine_include],
  dependencies: engine_deps,
  link_whole: engine_parts,
  c_args: ['-fno-semantic-interposition'],
  link_args: ['-Wl,-Bsymbolic-functions', '-Wl,--version-script=' + exports.full_path()],
  link_depends: [exports, hdf5_server],
  version: meson.project_version(),
  install: true,
)

engine_dep = declare_dependency(
  link_with: libtensorscope,
  include_directories: [root_include, engine_include],
  dependencies: [gio_dep, math_dep],
)

# The same objects with nothing hidden, for tests of the engine's insides.
engine_insides_dep = declare_dependency(
  link_with: shared_library('tensorscope-insides',
    objects: libtensorscope.extract_all_objects(recursive: false),
    dependencies: engine_deps,
    link_whole: engine_parts,
    link_args: ['-Wl,-Bsymbolic-functions'],
    link_depends: hdf5_server,
    build_by_default: false,
  ),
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
