EXTRA_DIST += tests/compile
if HAVE_CLANG
E2E_TESTS += tests/e2e/test_compile.py tests/e2e/test_cublas.py
endif

check-compile: all
	$(AM_TESTS_ENVIRONMENT) $(PYTHON) -B $(srcdir)/tests/e2e/slow_compile.py
.PHONY: check-compile
