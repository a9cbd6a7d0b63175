model_sources += files(
  'journal.c',
  'asking.c',
  'interpreter.c',
  'variables-restore.c',
  'variables.c',
)
