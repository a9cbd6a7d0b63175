render_sources += files(
  'align.c',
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
