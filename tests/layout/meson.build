python = find_program('python3')

test('interface', python,
  args: [files('check_interface.py'), libtensorscope, public_headers],
  suite: 'layout',
)

ring_folders = [
  'engine/core', 'engine/cpu', 'engine/vulkan', 'engine/primitives', 'engine/ops', 'engine/script',
  'engine/train', 'engine/project',
]
test('rings', python,
  args: [files('find_rings.py'), meson.project_build_root(), ring_folders],
  depends: [libtensorscope, cli, get_option('gui').disabled() ? [] : app],
  suite: 'layout',
)
