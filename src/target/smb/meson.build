sources += files(
  'browse.c',
  'call.c',
  'channel.c',
  'config.c',
  'connect.c',
  'credentials.c',
  'kerberos.c',
  'list.c',
  'login.c',
  'receive.c',
  'share.c',
  'smb.c',
  'symlink.c',
  'transfer.c',
)
unit_tests += ['smb_session', 'smb_text']
fuzzers += ['smb_decode', 'smb_login', 'smb_session']
