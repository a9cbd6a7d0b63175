ui_sources += files(
  'application.c',
  'catalog.c',
  'compare-dialog.c',
  'console.c',
  'dialogs.c',
  'explore-page.c',
  'file-drop.c',
  'gtk-workarounds.c',
  'job-bar.c',
  'operations-window.c',
  'recent.c',
  'script-view.c',
  'sidebar-row.c',
  'sidebar.c',
  'tree.c',
  'welcome-page.c',
  'window-open.c',
  'window-project.c',
  'window-tensors.c',
  'window.c',
)
ui_sources += gnome.compile_resources('window-resources', 'window.gresource.xml',
  c_name: 'ts_window',
  source_dir: '../../data/icons',
)

subdir('view')
subdir('graph')
subdir('train')
