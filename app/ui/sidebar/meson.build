ui_sources += files(
  'sidebar-row.c',
  'sidebar.c',
)
