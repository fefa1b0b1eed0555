E2E_TESTS += tests/e2e/test_plugins.py
EXTRA_DIST += tests/plugins programs/plugins/.clang-tidy
E2E_TESTS += tests/e2e/test_labs.py
if HAVE_CLANG
if HAVE_ZSTD
E2E_TESTS += tests/e2e/test_training.py
endif
endif

check-handouts: all
	$(AM_TESTS_ENVIRONMENT) $(PYTHON) -B $(srcdir)/tests/e2e/slow_handouts.py

.PHONY: check-handouts
