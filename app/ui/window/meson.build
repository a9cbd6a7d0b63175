ui_sources += files(
  'file-drop.c',
  'job-bar.c',
  'window-open.c',
  'window-project.c',
  'window-shown.c',
  'window-start.c',
  'window-tensors.c',
  'window.c',
)
