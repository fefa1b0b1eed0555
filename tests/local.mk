# A unit test is one CMocka program; an end-to-end test is one Python unittest file that runs the built commands.
TEST_EXTENSIONS = .py
PY_LOG_COMPILER = $(PYTHON) -B
AM_TESTS_ENVIRONMENT = export SIMTLAB_BUILD='$(abs_builddir)' SIMTLAB_SOURCE='$(abs_srcdir)';
EXTRA_DIST += tests/e2e tests/data
UNIT_LIBS = libsim.la $(CMOCKA_LIBS)
UNIT_TESTS =
E2E_TESTS =

include tests/core.mk
include tests/approximate.mk
include tests/check.mk
include tests/compile.mk
include tests/config.mk
include tests/frontend.mk
include tests/course.mk
include tests/fuzz/local.mk
include tests/cuda.mk
include tests/instructions.mk
include tests/jit.mk
include tests/debug.mk
include tests/opencl.mk
include tests/profile.mk
include tests/record.mk
include tests/sweep.mk
include tests/tensor.mk
include tests/texture.mk
include tests/timing.mk
include tests/viewer.mk

if HAVE_CMOCKA
check_PROGRAMS += $(UNIT_TESTS)
TESTS += $(UNIT_TESTS)
endif
if HAVE_PYTHON
TESTS += $(E2E_TESTS)
endif
