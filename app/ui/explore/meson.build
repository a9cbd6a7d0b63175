ui_sources += files(
  'compare-dialog.c',
  'drift-card.c',
  'explore-page.c',
  'overview-cells.c',
  'overview-page.c',
  'overview-table.c',
  'welcome-page.c',
)
