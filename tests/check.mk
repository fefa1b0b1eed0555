UNIT_TESTS += tests/unit/test_clock
tests_unit_test_clock_LDADD = $(UNIT_LIBS)
E2E_TESTS += tests/e2e/test_check.py tests/e2e/test_planted.py tests/e2e/test_shuffle.py
EXTRA_DIST += tests/check

# The PTX is committed, so that the tests need no CUDA toolkit. Of a path, only the last folder and the name are kept.
check_ptx = $(NVCC) -w -ptx $(2) $(srcdir)/tests/check/$(1).cu -o - | \
	$(SED) -E '/^\s*\.file/{s|"[^"]*/include/|"/include/|; s|"[^"]*/check/|"|}; /^\s*\.section/,$$d; /^\s*(\/\/|$$)/d' \
	> $(srcdir)/tests/check/$(3).ptx
check-ptx:
	$(call check_ptx,planted,-lineinfo -arch=sm_75 -DBUG=1,planted)
	$(call check_ptx,planted,-lineinfo -arch=sm_75 -DBUG=0,corrected)
	$(call check_ptx,sound,-lineinfo -arch=sm_75,sound)
	$(call check_ptx,locals,-G -arch=sm_75 -DBUG=1,locals-planted)
	$(call check_ptx,locals,-G -arch=sm_75 -DBUG=0,locals-corrected)
	$(call check_ptx,async,-lineinfo -arch=sm_90 -DBUG=1,async-planted)
	$(call check_ptx,async,-lineinfo -arch=sm_90 -DBUG=0,async-corrected)

.PHONY: check-ptx
