ui_sources += files(
  'graph-canvas.c',
  'graph-choice.c',
  'graph-export.c',
  'graph-page.c',
  'graph-source.c',
  'node-panel.c',
)
ui_sources += gnome.compile_resources('graph-page-resources', 'graph.gresource.xml',
  c_name: 'ts_graph_page',
)
