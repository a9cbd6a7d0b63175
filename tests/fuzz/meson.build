# libFuzzer targets, which build-aux/fuzz builds and runs. Any other build only compiles them.
# A format's row gives the extensions under which each input is opened. NAME.dict may list words.
fuzzed_formats = {
  'csv': 'csv',
  'fits': 'fits',
  'gguf': 'gguf',
  'matlab': 'mat',
  'netcdf': 'nc',
  'npy': 'npz',
  'onnx': 'onnx',
  'pickle': 'pkl',
  'pytorch': 'pt',
  'records': 'idx chdata bin',
  'safetensors': 'safetensors json',
  'tiff': 'tif',
  'volumes': 'nii mrc',
  'zarr': 'zarr zip',
}

fuzz_targets = {
  'codecs': static_library('fuzz-codecs', 'codecs.c',
    objects: hdf5_server.extract_objects(hdf5_version_sources),
    dependencies: engine_insides_dep,
  ),
  'script': static_library('fuzz-script', 'script.c', dependencies: engine_insides_dep),
}
foreach name, extensions : fuzzed_formats
  fuzz_targets += {
    name: static_library('fuzz-' + name, 'formats.c',
      c_args: '-DEXTENSIONS="@0@"'.format(extensions),
      dependencies: engine_insides_dep,
    ),
  }
endforeach

foreach name, target : get_option('fuzz') ? fuzz_targets : {}
  executable('fuzz-' + name, link_whole: target, dependencies: engine_insides_dep,
    link_args: '-fsanitize=fuzzer',
  )
endforeach
