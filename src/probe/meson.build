libraries += dependency('threads')

sources += files(
  'facts.c',
  'probe.c',
  'sampler.c',
  'tasks.c',
  'tree.c',
  'wake.c',
)

if host_machine.system() == 'linux' and not get_option('portable')
  sources += files(
    'linux/block.c',
    'linux/cgroup.c',
    'linux/counters.c',
    'linux/disk_link.c',
    'linux/ethtool.c',
    'linux/handshakes.c',
    'linux/host.c',
    'linux/mount.c',
    'linux/route.c',
  )
  unit_tests += ['conditions', 'ethtool', 'sampler']
else
  sources += files('other.c')
  if host_machine.system() in ['freebsd', 'darwin'] and not get_option('portable')
    sources += files('bsd/conditions.c', 'bsd/counters.c', 'bsd/table.c',
      host_machine.system() == 'freebsd' ? 'bsd/freebsd.c' : 'bsd/macos.c')
  endif
endif
