UNIT_TESTS += tests/unit/test_config tests/unit/test_document tests/unit/test_occupancy tests/unit/test_report
tests_unit_test_config_LDADD = $(UNIT_LIBS)
tests_unit_test_document_LDADD = $(UNIT_LIBS)
tests_unit_test_occupancy_LDADD = $(UNIT_LIBS)
tests_unit_test_report_LDADD = $(UNIT_LIBS)
E2E_TESTS += tests/e2e/test_calibrate.py tests/e2e/test_config.py

UNIT_TESTS += tests/unit/test_parameters
tests_unit_test_parameters_LDADD = libfrontend.la $(UNIT_LIBS)
EXTRA_DIST += tests/parameters
parameters-ptx:
	$(NVCC) -ptx -arch=sm_80 $(srcdir)/tests/parameters/kernels.cu -o $(srcdir)/tests/parameters/kernels.ptx
.PHONY: parameters-ptx
