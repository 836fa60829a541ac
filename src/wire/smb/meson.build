sources += files(
  'cmac.c',
  'dfs.c',
  'md4.c',
  'negotiate.c',
  'ntlm.c',
  'ntstatus.c',
  'protect.c',
  'reply.c',
  'request.c',
  'spnego.c',
  'srvsvc.c',
  'upper_case.c', 'utf16.c',
)
unit_tests += ['smb_security']
