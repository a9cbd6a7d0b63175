ui_sources += files(
  'console.c',
  'operations-window.c',
)
