sources += files(
  'deltree.c',
  'null.c',
  'target.c',
  'tcp.c',
  'url.c',
)
sources += files(
  'local/handles.c',
  'local/local.c',
  'local/names.c',
)
subdir('smb')
subdir('nfs')
unit_tests += ['deltree', 'url']
fuzzers += ['url']
