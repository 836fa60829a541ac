sources += files(
  'base.c',
  'buffer.c',
  'error.c',
  'input.c',
  'json.c',
  'map.c',
  'op.c',
  'output.c',
  'temporary.c',
  'text.c',
  'unicode.c',
  'units.c',
)
unit_tests += ['base', 'temporary']
