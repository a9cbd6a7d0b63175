ui_sources += files('application.c')
ui_sources += gnome.compile_resources('ui-resources', 'ui.gresource.xml',
  c_name: 'ts_ui',
  source_dir: '../../data/icons',
)

subdir('common')
subdir('console')
subdir('explore')
subdir('graph')
subdir('sidebar')
subdir('train')
subdir('view')
subdir('window')
