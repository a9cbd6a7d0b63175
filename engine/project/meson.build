engine_sources += files(
  'arrays.c',
  'checkpoints.c',
  'database.c',
  'links.c',
  'move-draft.c',
  'origin.c',
  'paths.c',
  'portal.c',
  'project.c',
  'run-data.c',
  'runs.c',
  'save.c',
  'schema.c',
  'tensors.c',
  'texts.c',
  'transaction.c',
)

engine_headers += ['project/project.h', 'project/runs.h']

engine_deps += [dependency('sqlite3', version: '>= 3.37'), dependency('zlib')]
