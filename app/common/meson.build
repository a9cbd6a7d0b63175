json_dep = declare_dependency(
  link_with: static_library('json-text', 'json-text.c',
    include_directories: app_include,
    dependencies: dependency('json-glib-1.0'),
  ),
  dependencies: dependency('json-glib-1.0'),
)

model_sources += files(
  'list-update.c',
  'settings.c',
)
