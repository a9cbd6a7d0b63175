model_sources += files(
  'journal.c',
  'interpreter.c',
  'variables-restore.c',
  'variables.c',
)
