project('tensorscope', 'c', 'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'buildtype=release', 'optimization=2', 'warning_level=2'],
)

app_id = 'io.github.tensorscope.Tensorscope'
cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  cc.get_supported_arguments(
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wformat=2',
    '-Wno-format-nonliteral',
    '-Werror=implicit-function-declaration',
  ),
  language: 'c',
)

config = configuration_data()
config.set_quoted('TS_VERSION', meson.project_version())
config.set_quoted('TS_APP_ID', app_id)
config.set_quoted('GETTEXT_PACKAGE', 'tensorscope')
config.set_quoted('TS_DATADIR', get_option('prefix') / get_option('datadir'))
config.set_quoted('TS_LOCALEDIR', get_option('prefix') / get_option('localedir'))
configure_file(output: 'config.h', configuration: config)
root_include = include_directories('.')

gnome = import('gnome')
i18n = import('i18n')

subdir('po')
subdir('shaders')
subdir('engine')
subdir('data')
subdir('app')
if get_option('tests')
  subdir('tests')
endif
