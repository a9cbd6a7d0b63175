test_programs += [
  {'name': 'transcripts', 'sources': files('test-transcripts.c'), 'suite': 'engine'},
  {'name': 'interpreter', 'sources': [files('test-interpreter.c'), format_fixtures], 'suite': 'engine'},
]
