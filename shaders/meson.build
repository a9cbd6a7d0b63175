glslc = find_program('glslc')

# Each shader becomes a list of SPIR-V words that engine/vulkan/pipeline.c includes.
shader_words = []
float_only = ['depthwise', 'moments', 'rows']
foreach name : float_only + ['index', 'map', 'pool', 'product', 'random', 'reduce', 'scan', 'sort']
  foreach type : name in float_only ? ['float32'] : ['float32', 'int64']
    shader_words += custom_target(
      input: name + '.comp',
      output: '@0@-@1@.inc'.format(name, type),
      depfile: '@0@-@1@.d'.format(name, type),
      command: [
        glslc, '--target-env=vulkan1.2', '-Werror', '-mfmt=num', '-DFOR_' + type.to_upper(),
        '-I', meson.project_source_root() / 'engine', '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@',
      ],
    )
  endforeach
endforeach
