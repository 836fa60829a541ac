sources += files(
  'area.c',
  'chore.c',
  'clean.c',
  'crew.c',
  'guard.c',
  'measure.c',
  'series.c',
  'trial.c',
  'warnings.c',
  'window.c',
  'worker.c',
)
unit_tests += ['guard', 'series', 'trial']
