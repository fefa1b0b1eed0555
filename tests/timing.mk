E2E_TESTS += tests/e2e/test_threads.py tests/e2e/test_partial_timing.py tests/e2e/test_machine.py

# Builds simtlab again under ThreadSanitizer, and runs the tests of both modes' host threads with it.
check-threads:
	$(MKDIR_P) thread-check
	cd thread-check && { test -f Makefile || $(abs_srcdir)/configure --quiet --disable-shared CC='$(CC)' \
	  CFLAGS='-O1 -g1 -fsanitize=thread'; } && $(MAKE) $(AM_MAKEFLAGS) simtlab$(EXEEXT)
	cd $(srcdir)/tests/e2e && SIMTLAB_BUILD='$(abs_builddir)/thread-check' $(PYTHON) -B test_threads.py
clean-local: clean-thread-check
clean-thread-check:
	rm -rf thread-check
.PHONY: check-threads clean-thread-check
