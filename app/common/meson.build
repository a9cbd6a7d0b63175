model_sources += files(
  'entry.c',
  'list-update.c',
  'settings.c',
  'state.c',
)
