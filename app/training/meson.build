model_sources += files(
  'breakpoints.c',
  'examples.c',
  'recipe-editor.c',
  'recipe-state.c',
  'recipe.c',
  'runner.c',
  'training.c',
  'transport-controls.c',
  'transport-state.c',
  'transport.c',
)
