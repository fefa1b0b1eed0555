E2E_TESTS += tests/e2e/test_approximate.py

# All 2^32 inputs of every approximate instruction against an H100. SWEEP_OPTIONS='--backend portable' picks a back end.
check-approximate: all
	./simtlab run --quiet --functional $(SWEEP_OPTIONS) -- $(PYTHON) -B $(srcdir)/tests/hardware/sfu/sweep.py | \
	  diff - $(srcdir)/tests/hardware/sfu/h100-ranges.txt
	@echo "Every range matches the H100."

.PHONY: check-approximate
