model_sources += files(
  'journal.c',
  'kernel.c',
  'variable-store.c',
  'variables-restore.c',
  'variables.c',
  'workspace.c',
)
