EXTRA_DIST += tests/record
if HAVE_ZSTD
E2E_TESTS += tests/e2e/test_record.py
if HAVE_OPENCL
check_PROGRAMS += tests/record/objects
tests_record_objects_LDADD = libopencl_host.la
endif
endif
