EXTRA_DIST += tests/record
if HAVE_ZSTD
E2E_TESTS += tests/e2e/test_record.py
endif
