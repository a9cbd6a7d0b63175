model_sources += files(
  'journal.c',
  'interpreter.c',
  'variable-store.c',
  'variables-restore.c',
  'variables.c',
  'workspace.c',
)
