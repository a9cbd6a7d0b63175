ui_sources += files(
  'catalog.c',
  'dialogs.c',
  'gtk-workarounds.c',
  'recent.c',
  'script-view.c',
)
