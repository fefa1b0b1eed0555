ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -I$(srcdir) -D_GNU_SOURCE $(YAML_CFLAGS) $(JANSSON_CFLAGS)
# The host compiler may not fuse a multiply with an add: that would change a kernel's bits.
# Registers are read as whatever type an instruction names, hence no strict aliasing.
AM_CFLAGS = -std=c11 -Wall -Wextra -pthread -fvisibility=hidden -ffp-contract=off -fno-math-errno -fno-strict-aliasing

# Each directory's local.mk adds to these.
bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
pkglibexec_PROGRAMS =
lib_LTLIBRARIES =
pkglib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
nobase_dist_pkgdata_DATA =
TESTS =
CLEANFILES =
EXTRA_DIST = LICENSE docs .ci .clang-format .clang-tidy .gitignore ruff.toml m4/.keep frontend/opencl/.clang-tidy
pkgconfig_DATA = simtlab.pc

include isa/local.mk
include sim/local.mk
include sim/timing/local.mk
include sim/jit/local.mk
include sim/texture/local.mk
include sim/exec/tensor/local.mk
include sim/config/local.mk
include sim/report/local.mk
include sim/profile/local.mk
include sim/check/local.mk
include sim/debug/local.mk
include sim/trace/local.mk
include viz/local.mk
include frontend/local.mk
include frontend/cuda/local.mk
include frontend/cuda/textures.mk
include frontend/compile/local.mk
include frontend/cublas/local.mk
include frontend/debug/local.mk
include frontend/opencl/local.mk
include frontend/record/local.mk
include frontend/calibrate/local.mk
include frontend/sweep/local.mk
include frontend/view/local.mk
include sim/plugin/local.mk
include programs/local.mk
include programs/accuracy/local.mk
include programs/opencl/local.mk
include programs/published/local.mk
include scripts/local.mk
include scripts/release.mk
include tests/local.mk
