render_sources += files('diagram.c', 'draw.c', 'export.c', 'layout.c')

render_deps += dependency('libgvc', include_type: 'system')
