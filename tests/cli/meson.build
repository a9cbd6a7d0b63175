test_programs += {'name': 'cli-eval', 'sources': files('test-eval.c'), 'suite': 'cli', 'depends': cli}
