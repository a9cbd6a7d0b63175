ui_sources += files(
  'recipe.c',
  'runner.c',
  'training-examples.c',
  'training-recipe.c',
  'training-runs.c',
  'training-state.c',
  'training-transport.c',
  'training.c',
)
