sources += files(
  'cells.c',
  'commands.c',
  'diagnosis.c',
  'hosts.c',
  'ladder.c',
  'path.c',
  'progress.c',
  'resume.c',
  'rounds.c',
  'search.c',
  'server.c',
  'sizes.c',
  'study.c',
)
unit_tests += ['bare_share']
