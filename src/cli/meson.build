sources += files(
  'agent.c',
  'chart_files.c',
  'clean.c',
  'commands.c',
  'compare.c',
  'diagnose.c',
  'digest.c',
  'earlier.c',
  'help.c',
  'import.c',
  'inspect.c',
  'outputs.c',
  'report.c',
  'run.c',
  'saved.c',
  'serve.c',
)
main_source = files('main.c')
mpi_sources += files('mpi_main.c')
subdir('compat')
