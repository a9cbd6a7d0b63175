python = find_program('python3')

test('interface', python,
  args: [files('check_interface.py'), libtensorscope, public_headers],
  suite: 'layout',
)

test('rings', python,
  args: [files('find_rings.py'), meson.project_build_root(), 'engine', 'app'],
  depends: [libtensorscope, cli, get_option('gui').disabled() ? [] : app],
  suite: 'layout',
)
