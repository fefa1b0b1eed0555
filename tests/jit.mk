EXTRA_DIST += tests/jit
if HAVE_JIT
E2E_TESTS += tests/e2e/test_jit.py
endif

check-jit: all
	cd $(srcdir)/tests/e2e && SIMTLAB_TEST_AT_LENGTH=1 SIMTLAB_BUILD='$(abs_builddir)' $(PYTHON) -B test_jit.py
.PHONY: check-jit
