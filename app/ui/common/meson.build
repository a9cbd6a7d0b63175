ui_sources += files(
  'catalog.c',
  'dialogs.c',
  'gtk-workarounds.c',
  'late-actions.c',
  'recent.c',
  'script-view.c',
)
