render_sources += files('diagram.c', 'draw.c', 'export.c', 'layout.c', 'own-locale.c')

render_deps += dependency('libgvc', include_type: 'system')
