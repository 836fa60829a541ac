sources += files(
  'comparison.c',
  'curve.c',
  'differences.c',
  'history.c',
  'measure.c',
  'notes.c',
  'summary.c',
  'value.c',
)
sources += files(
  'diagnosis/advice.c',
  'diagnosis/bystanders.c',
  'diagnosis/findings.c',
  'diagnosis/layers.c',
  'diagnosis/limits.c',
  'diagnosis/outside.c',
  'diagnosis/processors.c',
  'diagnosis/times.c',
)
unit_tests += ['history', 'summary']
