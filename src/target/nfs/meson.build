sources += files(
  'channel.c',
  'compound.c',
  'connect.c',
  'explain.c',
  'files.c',
  'listing.c',
  'names.c',
  'nfs.c',
  'paths.c',
  'session.c',
  'transfer.c',
  'v3.c',
  'v3_connect.c',
  'v4.c',
  'v4_connect.c',
)
fuzzers += ['nfs_client']
