engine_headers += ['script/script.h', 'script/syntax.h']
