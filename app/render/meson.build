render_sources = []
render_deps = [engine_dep, dependency('cairo'), dependency('pangocairo'), dependency('zlib')]

subdir('array')
subdir('chart')
subdir('graph')
subdir('kinds')
subdir('scene')

app_include = include_directories('..')
librender = static_library('render', render_sources,
  include_directories: app_include,
  dependencies: render_deps,
)
render_dep = declare_dependency(
  link_with: librender,
  include_directories: app_include,
  dependencies: render_deps,
)
