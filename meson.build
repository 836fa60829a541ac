project('sharebench', 'c', version: '0.1.0', license: 'MIT', meson_version: '>=0.63',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'])

cc = meson.get_compiler('c')

add_project_arguments('-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64',
  '-DSHAREBENCH_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments('-Wshadow', '-Wconversion', '-Wformat=2', '-Wno-format-nonliteral', '-Wvla', '-Wundef',
    '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wwrite-strings', '-Wimplicit-fallthrough',
    '-Wno-missing-field-initializers', '-Wno-format-truncation',
    '-Wno-enum-enum-conversion', '-Wno-enum-float-conversion'),
  language: 'c')
if cc.sizeof('size_t') == 4
  # Lengths are bounded with min_u64() and kept in size_t, which a compiler cannot tell from a real loss.
  add_project_arguments(cc.get_supported_arguments('-Wno-conversion', '-Wno-shorten-64-to-32'), language: 'c')
endif
if get_option('portable')
  add_project_arguments('-DPORTABLE', language: 'c')
endif

zstd = dependency('libzstd', required: get_option('zstd'))
gssapi = dependency('krb5-gssapi', required: get_option('kerberos'))
uring = dependency('liburing', version: '>=2.3',
  required: get_option('io_uring').require(host_machine.system() == 'linux' and not get_option('portable')))
if uring.found()
  add_project_arguments('-DHAVE_LIBURING', language: 'c')
endif
if zstd.found()
  add_project_arguments('-DHAVE_ZSTD', language: 'c')
endif
if gssapi.found()
  add_project_arguments('-DHAVE_GSSAPI', language: 'c')
endif
libraries = [dependency('jansson', version: '>=2.13'), dependency('libcrypto', version: '>=3.0'), dependency('zlib'),
  dependency('inih'), cc.find_library('m', required: false), zstd, gssapi, uring]

# Each folder adds its own files to `sources`, and the names of its tests/unit/test_NAME.c and tests/fuzz/fuzz_NAME.c.
sources = []
unit_tests = []
fuzzers = []
foreach folder : ['base', 'os', 'option', 'stats', 'loadfile', 'wire', 'target', 'meter', 'probe', 'result', 'peer',
    'import', 'workload', 'analyze', 'trial', 'report', 'remote', 'study', 'cli']
  subdir('src' / folder)
endforeach

includes = include_directories('src')
core = declare_dependency(include_directories: includes, dependencies: libraries,
  link_with: static_library('core', sources, include_directories: includes, dependencies: libraries))

executable('sharebench', main_source, dependencies: core, install: true)
if mpi.found()
  executable('sharebench-mpi', mpi_sources, dependencies: [core, mpi], install: true)
endif

subdir('packaging')
subdir('tests')
