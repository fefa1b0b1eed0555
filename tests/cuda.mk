E2E_TESTS += tests/e2e/test_binaries.py tests/e2e/test_numba.py
if HAVE_CLANG
E2E_TESTS += tests/e2e/test_runtime.py
endif
EXTRA_DIST += tests/cuda scripts/list_calls.py

cuda-calls: all
	$(PYTHON) -B $(srcdir)/scripts/list_calls.py frontend/cuda/.libs > $(srcdir)/docs/cuda-calls.md
.PHONY: cuda-calls
