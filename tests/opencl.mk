EXTRA_DIST += tests/opencl
if HAVE_OPENCL
E2E_TESTS += tests/e2e/test_opencl.py
if HAVE_CMOCKA
check_PROGRAMS += tests/opencl/images tests/opencl/language tests/opencl/padding tests/opencl/runtime
tests_opencl_images_LDADD = libopencl_host.la $(CMOCKA_LIBS) -lm
tests_opencl_language_LDADD = $(tests_opencl_images_LDADD)
tests_opencl_padding_LDADD = $(tests_opencl_images_LDADD)
tests_opencl_runtime_LDADD = $(tests_opencl_images_LDADD)
endif
endif

# Needs piglit and pocl-opencl-icd, and a quarter of an hour. PIGLIT_FLAGS go to the script.
check-piglit: all
	$(PYTHON) -B $(srcdir)/tests/opencl/piglit.py simtlab$(EXEEXT) piglit-results $(PIGLIT_FLAGS)
.PHONY: check-piglit
