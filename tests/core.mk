UNIT_TESTS += tests/unit/test_flow tests/unit/test_handlers tests/unit/test_mutants tests/unit/test_parser \
	tests/unit/test_policies
tests_unit_test_flow_LDADD = $(UNIT_LIBS)
tests_unit_test_handlers_LDADD = $(UNIT_LIBS)
tests_unit_test_mutants_LDADD = $(UNIT_LIBS)
tests_unit_test_parser_LDADD = $(UNIT_LIBS)
tests_unit_test_policies_LDADD = $(UNIT_LIBS)
E2E_TESTS += tests/e2e/test_faults.py tests/e2e/test_hardware.py tests/e2e/test_progress.py tests/e2e/test_timing.py
EXTRA_DIST += tests/hardware tests/unit/support.h
