engine_sources += files('instance.c')
