if get_option('gui').disabled()
  subdir_done()
endif

# A build that is only to be run need not have the validators.
desktop_validator = find_program('desktop-file-validate', required: false, disabler: true)
appstream = find_program('appstreamcli', required: false, disabler: true)

# Debian's own interpreter, which has the AT-SPI bindings.
system_python = find_program('/usr/bin/python3', 'python3')

test('desktop-file', desktop_validator, args: desktop_file, suite: 'desktop')

# From version 1 on, the validator wants a web site, and the project has none to name.
no_homepage = appstream.version().version_compare('>= 1') ? '--override=url-homepage-missing=info' : []
test('metainfo', appstream,
  args: ['validate', '--no-net', no_homepage, metainfo_file],
  suite: 'desktop',
)
test('install', find_program('check-install'),
  args: [meson.project_build_root(), get_option('prefix'), get_option('libdir')],
  depends: [app, cli],
  suite: 'desktop',
  timeout: 300,
)
test('accessibility', system_python,
  args: [files('walk_accessibles.py'), app],
  depends: schemas,
  is_parallel: false, # it presses keys
  suite: 'desktop',
  timeout: 300,
)
