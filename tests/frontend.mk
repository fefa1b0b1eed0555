UNIT_TESTS += tests/unit/test_element tests/unit/test_library
tests_unit_test_element_LDADD = liblaunch.la $(UNIT_LIBS)
tests_unit_test_library_LDADD = libsimtlab.la $(CMOCKA_LIBS)
tests_unit_test_library_LDFLAGS = -no-install
E2E_TESTS += tests/e2e/test_bench.py tests/e2e/test_commands.py tests/e2e/test_driver.py tests/e2e/test_examples.py \
	tests/e2e/test_help.py tests/e2e/test_install.py tests/e2e/test_launch_files.py tests/e2e/test_terminal.py
# test_install.py compiles a program as this build would.
AM_TESTS_ENVIRONMENT += export SIMTLAB_CC='$(CC) $(CFLAGS) $(LDFLAGS)';
