sources += files(
  'agent.c',
  'files.c',
  'line.c',
  'load_copy.c',
  'machine.c',
  'remote.c',
  'settings.c',
  'shell.c',
  'site.c',
)
subdir('mpi')
unit_tests += ['remote']
fuzzers += ['agent', 'settings']
