sources += files(
  'derive.c',
  'merge.c',
  'result.c',
)
unit_tests += ['merge']
