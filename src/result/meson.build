sources += files(
  'derive.c',
  'merge.c',
  'parse.c',
  'result.c',
)
unit_tests += ['merge', 'parse']
