subdir('render')
subdir('cli')

if get_option('gui').disabled()
  subdir_done()
endif

ui_sources = files(
  'document-console.c',
  'document-edits.c',
  'document-files.c',
  'document-load.c',
  'document-names.c',
  'document-save.c',
  'document-sessions.c',
  'document.c',
  'entry.c',
  'file-watcher.c',
  'jobs.c',
  'journal.c',
  'kernel.c',
  'list-update.c',
  'settings.c',
  'source.c',
  'state.c',
  'variables.c',
  'worker.c',
)
ui_deps = [
  render_dep,
  dependency('gtk4', version: '>= 4.8'),
  dependency('libadwaita-1', version: '>= 1.2'),
  dependency('gtksourceview-5'),
  dependency('json-glib-1.0'),
]

subdir('training')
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
