render_sources += files('diagram.c', 'draw.c', 'export.c', 'graphviz.c', 'layout.c', 'own-locale.c')

graphviz_soname = run_command(meson.project_source_root() / 'build-aux/find-soname', 'libgvc',
  cc.cmd_array(), check: true,
)
render_deps += [
  dependency('gmodule-no-export-2.0'),
  dependency('libgvc', include_type: 'system').partial_dependency(compile_args: true),
  declare_dependency(compile_args: '-DTS_SONAME_GRAPHVIZ="@0@"'.format(graphviz_soname.stdout().strip())),
]
