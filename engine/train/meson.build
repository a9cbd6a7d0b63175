engine_sources += files(
  'checkpoint.c',
  'dataset.c',
  'diagnostics.c',
  'evaluate.c',
  'fault.c',
  'log.c',
  'machine.c',
  'model-state.c',
  'model.c',
  'optimizer.c',
  'pass.c',
  'preset.c',
  'pytorch.c',
  'replay.c',
  'run.c',
  'settings.c',
  'survey.c',
  'tables.c',
  'tensor-map.c',
  'trace.c',
  'trainer.c',
)
engine_sources += import('gnome').compile_resources('train-resources', 'train.gresource.xml',
  c_name: 'ts_train',
  extra_args: '--internal',
)

engine_headers += [
  'train/dataset.h',
  'train/preset.h',
  'train/pytorch.h',
  'train/run.h',
  'train/settings.h',
  'train/step.h',
  'train/survey.h',
  'train/tables.h',
  'train/tensor-map.h',
  'train/trace.h',
  'train/trainer.h',
]

engine_deps += [dependency('json-glib-1.0'), dependency('openmp')]
