# Everything below the front ends. Our own programs link it whole; libsimtlab exports only simtlab.h.
noinst_LTLIBRARIES += libsim.la
libsim_la_SOURCES = \
	sim/counters.c sim/counters.h sim/counters.def sim/stalls.def sim/result.h \
	sim/device/device.c sim/device/device.h sim/device/internal.h sim/device/kernel.c sim/device/launch.c \
	sim/device/brood.c sim/device/brood.h sim/device/buffers.c sim/device/heap.c sim/device/heap.h sim/device/memory.c sim/device/memory.h sim/device/module.c \
	sim/device/environment.h \
	sim/exec/access.c sim/exec/access.h sim/exec/barrier.c sim/exec/block.c sim/exec/builtins.c sim/exec/calls.c \
	sim/exec/code.h sim/exec/collective.c sim/exec/control.h sim/exec/decode.c sim/exec/fault.c sim/exec/fault.h \
	sim/exec/functional.c sim/exec/handlers.c sim/exec/handlers.h sim/exec/observer.c sim/exec/observer.h \
	sim/exec/runtime_calls.c sim/exec/paths.c sim/exec/pilot.h sim/exec/progress.c sim/exec/run.c sim/exec/run.h sim/exec/warp.c sim/exec/warp.h \
	sim/machine/allocate.c sim/machine/build.c sim/machine/expand.c sim/machine/fold.c sim/machine/machine.h \
	sim/machine/passes.h sim/machine/print.c sim/machine/regions.c sim/machine/schedule.c sim/machine/uniform.c \
	sim/machine/merge.c sim/machine/spill.c sim/machine/unroll.c
libsim_la_LIBADD = libisa.la libvector_portable.la $(YAML_LIBS) $(JANSSON_LIBS) -lm

# One source, built once for each instruction set.
vector_sources = sim/exec/vector/approximate.c sim/exec/vector/texture.c \
	sim/exec/vector/access.c sim/exec/vector/arithmetic.c sim/exec/vector/comparison.c sim/exec/vector/lanes.h \
	sim/exec/vector/atomic.c sim/exec/vector/collective.c sim/exec/vector/matrix.c sim/exec/vector/region.h
vector_flags = $(AM_CFLAGS) -ftree-vectorize -fno-trapping-math $(PEEL_LOOPS)

noinst_LTLIBRARIES += libvector_portable.la
libvector_portable_la_SOURCES = $(vector_sources)
libvector_portable_la_CFLAGS = $(vector_flags) -DVECTOR_BACKEND=portable

if X86_64
noinst_LTLIBRARIES += libvector_avx2.la libvector_avx512.la
libsim_la_LIBADD += libvector_avx2.la libvector_avx512.la
libvector_avx2_la_SOURCES = $(vector_sources)
libvector_avx2_la_CFLAGS = $(vector_flags) -DVECTOR_BACKEND=avx2 -mavx2 -mfma -mbmi -mbmi2
libvector_avx512_la_SOURCES = $(vector_sources)
libvector_avx512_la_CFLAGS = $(vector_flags) -DVECTOR_BACKEND=avx512 -mavx2 -mfma -mbmi -mbmi2 \
	-mavx512f -mavx512vl -mavx512bw -mavx512dq -mprefer-vector-width=512
endif
