subdir('render')

# All of the application that needs no display. It is built without GTK, so none can creep in.
model_sources = []
subdir('common')
subdir('jobs')
subdir('console')
subdir('document')
subdir('training')
model_dep = declare_dependency(
  link_with: static_library('model', model_sources, dependencies: [render_dep, json_dep]),
  dependencies: [render_dep, json_dep],
)

subdir('cli')

if get_option('gui').disabled()
  subdir_done()
endif

ui_sources = []
ui_deps = [
  model_dep,
  dependency('gtk4', version: '>= 4.8'),
  dependency('libadwaita-1', version: '>= 1.2'),
  dependency('gtksourceview-5'),
]

subdir('ui')

# Only what Debian 12 has may be used, and nothing that it has is called deprecated.
ui_args = [
  '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
  '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
  '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
]
ui_dep = declare_dependency(
  link_whole: static_library('ui', ui_sources, c_args: ui_args, dependencies: ui_deps),
  compile_args: ui_args,
  dependencies: ui_deps,
)

app = executable('tensorscope', 'main.c',
  dependencies: ui_dep,
  install_rpath: get_option('prefix') / get_option('libdir'),
  install: true,
)
