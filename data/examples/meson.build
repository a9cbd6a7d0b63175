examples = [
  'fashion-mnist.license',
  'fashion-mnist.npz',
  'fashion-mnist.tscript',
  'spirals.npz',
  'spirals.tscript',
]

install_data(examples, install_dir: get_option('datadir') / 'tensorscope' / 'examples')

# For the programs to find when they run from the build folder.
foreach name : examples
  configure_file(input: name, output: name, copy: true)
endforeach
