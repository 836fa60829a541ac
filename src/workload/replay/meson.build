sources += files(
  'call.c',
  'clerk.c',
  'office.c',
  'office_tasks.c',
  'player.c',
  'replay.c',
  'resume.c',
  'shadow.c',
  'slot.c',
)
unit_tests += ['office', 'shadow']
