sources += files(
  'actor.c',
  'bonnie.c',
  'caching.c',
  'capture.c',
  'method.c',
  'mover.c',
  'script.c',
  'smallfiles.c',
  'stream.c',
  'trace.c',
  'walk.c',
  'walker.c',
)
unit_tests += ['shuffle', 'walk']
fuzzers += ['walk']
