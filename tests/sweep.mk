E2E_TESTS += tests/e2e/test_sweep.py
EXTRA_DIST += tests/with-slurm

check-slurm: simtlab$(EXEEXT)
	$(AM_TESTS_ENVIRONMENT) $(srcdir)/tests/with-slurm $(PYTHON) -B $(srcdir)/tests/e2e/slow_slurm.py

.PHONY: check-slurm
