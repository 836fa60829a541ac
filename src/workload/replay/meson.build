sources += files(
  'call.c',
  'office.c',
  'office_script.c',
  'office_tasks.c',
  'player.c',
  'replay.c',
  'resume.c',
  'shadow.c',
  'slot.c',
)
unit_tests += ['office', 'shadow']
