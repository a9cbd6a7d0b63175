model_sources += files(
  'journal.c',
  'kernel.c',
  'variable-store.c',
  'variables.c',
  'workspace.c',
)
