sources += files(
  'bonnie.c',
  'chart.c',
  'client_hosts.c',
  'compared.c',
  'compared_json.c',
  'conditions.c',
  'csv.c',
  'findings.c',
  'host.c',
  'latency.c',
  'overview.c',
  'page.c',
  'rates.c',
  'redact.c',
  'redact_text.c',
  'show.c',
  'table.c',
)
subdir('html')
fuzzers += ['result']
unit_tests += ['scale']
