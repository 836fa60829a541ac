cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  foreach name : unit_tests
    test(name, executable('test_' + name, 'unit' / 'test_' + name + '.c', dependencies: [core, cmocka]),
      workdir: meson.project_source_root(), timeout: 120)
  endforeach
endif

if get_option('fuzzers')
  replaced = {'nfs_client': '-Wl,--wrap=socket_connect,--wrap=socket_remote'}
  foreach name : fuzzers
    executable('fuzz_' + name, 'fuzz' / 'fuzz_' + name + '.c', dependencies: core,
      link_args: ['-fsanitize=fuzzer', replaced.get(name, [])])
  endforeach
endif
