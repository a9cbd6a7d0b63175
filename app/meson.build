subdir('render')
subdir('cli')
