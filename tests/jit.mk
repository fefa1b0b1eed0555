EXTRA_DIST += tests/jit
if HAVE_JIT
E2E_TESTS += tests/e2e/test_jit.py
endif
