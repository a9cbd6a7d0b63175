if get_option('gui').disabled()
  subdir_done()
endif

# Debian's own interpreter, which has the AT-SPI bindings.
system_python = find_program('/usr/bin/python3', 'python3')

test('desktop-file', find_program('desktop-file-validate'), args: desktop_file, suite: 'desktop')

# The project has no web site to name, which is the one thing that the validator misses.
test('metainfo', find_program('appstreamcli'),
  args: ['validate', '--no-net', '--override=url-homepage-missing=info', metainfo_file],
  suite: 'desktop',
)
test('translatable', find_program('check-potfiles'), args: meson.project_source_root(), suite: 'desktop')
test('install', find_program('check-install'),
  args: [meson.project_build_root(), get_option('prefix'), get_option('libdir')],
  depends: [app, cli],
  suite: 'desktop',
  timeout: 300,
)
test('accessibility', system_python,
  args: [files('walk_accessibles.py'), app],
  depends: schemas,
  suite: 'desktop',
  timeout: 300,
)
