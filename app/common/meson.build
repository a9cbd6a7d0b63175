model_sources += files(
  'list-update.c',
  'settings.c',
)
