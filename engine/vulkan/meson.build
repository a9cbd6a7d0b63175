engine_deps += dependency('vulkan', version: '>= 1.3')
engine_sources += shader_words
engine_sources += files(
  'axis.c',
  'backend.c',
  'channels.c',
  'choice.c',
  'device-list.c',
  'errors.c',
  'hazards.c',
  'instance.c',
  'map.c',
  'memory.c',
  'pipeline.c',
  'product.c',
  'queue.c',
  'transfer.c',
)
