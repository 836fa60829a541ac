sources += files(
  'actor.c',
  'bonnie.c',
  'caching.c',
  'capture.c',
  'method.c',
  'mover.c',
  'payload.c',
  'script.c',
  'smallfiles.c',
  'stream.c',
  'trace.c',
  'walk.c',
  'walker.c',
)
unit_tests += ['payload', 'shuffle', 'walk']
fuzzers += ['walk']
