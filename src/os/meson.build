sources += files(
  'attribute.c',
  'cache.c',
  'companion.c',
  'context.c',
  'fiber.c',
  'files.c',
  'filler.c',
  'identity.c',
  'link.c',
  'message.c',
  'process.c',
  'prompt.c',
  'rendezvous.c',
  'ring.c',
  'socket.c',
  'system.c',
  'user.c',
)

if host_machine.system() == 'linux' and not get_option('portable')
  sources += files('poller_epoll.c', 'poller_queue.c')
elif host_machine.system() in ['freebsd', 'darwin']
  sources += files('poller_kqueue.c', 'poller_queue.c')
else
  sources += files('poller_poll.c')
endif

unit_tests += ['fiber']
