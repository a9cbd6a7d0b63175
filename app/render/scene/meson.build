render_sources += files(
  'axes.c',
  'classes.c',
  'components.c',
  'overlay.c',
  'partners.c',
  'points.c',
  'prepare.c',
  'rows.c',
  'scene.c',
)
