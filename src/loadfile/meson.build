sources += files(
  'cache.c',
  'call.c',
  'compiler.c',
  'directive.c',
  'field.c',
  'formula.c',
  'lines.c',
  'path.c',
  'program.c',
  'survey.c',
  'verb.c',
)
unit_tests += ['loadfile']
fuzzers += ['loadfile']
