ui_sources += files(
  'compare-dialog.c',
  'explore-page.c',
  'welcome-page.c',
)
