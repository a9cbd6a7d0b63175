model_sources += files(
  'job.c',
  'jobs.c',
  'later.c',
  'worker.c',
)
