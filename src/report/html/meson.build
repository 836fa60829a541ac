sources += files(
  'chart.c',
  'close_up.c',
  'compared.c',
  'document.c',
  'finding.c',
  'headline.c',
  'results.c',
  'scale.c',
  'style.c',
  'svg.c',
  'throughput.c',
  'trend.c',
)
