engine_sources += files(
  'data/dataset.c',
  'data/survey.c',
  'data/tables.c',
  'data/tensor-map.c',
  'export/pytorch.c',
  'inspect/fault.c',
  'inspect/masks.c',
  'inspect/trace.c',
  'model/describe.c',
  'model/gaps.c',
  'model/history.c',
  'model/logs.c',
  'model/model.c',
  'model/optimizer.c',
  'model/parameters.c',
  'model/preset.c',
  'model/restore.c',
  'model/settings.c',
  'model/source.c',
  'run/checkpoint.c',
  'run/diagnostics.c',
  'run/evaluate.c',
  'run/log.c',
  'run/pass.c',
  'run/replay.c',
  'run/run.c',
  'run/starting-weights.c',
  'run/trainer-state.c',
  'run/trainer.c',
)
engine_sources += import('gnome').compile_resources('train-resources',
  'export/export.gresource.xml',
  source_dir: 'export',
  c_name: 'ts_train',
  extra_args: '--internal',
)

engine_headers += [
  'train/data/dataset.h',
  'train/data/survey.h',
  'train/data/tables.h',
  'train/data/tensor-map.h',
  'train/export/pytorch.h',
  'train/inspect/step.h',
  'train/inspect/trace.h',
  'train/model/preset.h',
  'train/model/settings.h',
  'train/run/run.h',
  'train/run/trainer.h',
]

# Programs may include these headers by their released paths.
foreach name, folder : {
  'dataset.h': 'data',
  'preset.h': 'model',
  'pytorch.h': 'export',
  'run.h': 'run',
  'settings.h': 'model',
  'step.h': 'inspect',
  'survey.h': 'data',
  'tensor-map.h': 'data',
  'trace.h': 'inspect',
  'trainer.h': 'run',
}
  install_symlink(name,
    pointing_to: folder / name,
    install_dir: get_option('includedir') / 'tensorscope/train',
  )
endforeach

engine_deps += dependency('openmp')
