libsim_la_SOURCES += \
	sim/timing/arrival.c sim/timing/banks.c sim/timing/cache.c sim/timing/cache.h sim/timing/calendar.c \
	sim/timing/calendar.h sim/timing/chip.c sim/timing/chip.h sim/timing/choices.c sim/timing/copies.c \
	sim/timing/counting.c sim/timing/crew.c sim/timing/crew.h sim/timing/dram.c sim/timing/footprint.c \
	sim/timing/l2.c sim/timing/layout.h sim/timing/ldst.c sim/timing/model.h sim/timing/order.c sim/timing/packet.c \
	sim/timing/part.c sim/timing/placement.c sim/timing/policy.c sim/timing/policy.h sim/timing/sampling.c \
	sim/timing/scheduler.c sim/timing/sm.c sim/timing/timing.h sim/timing/totals.c sim/timing/watcher.h \
	sim/timing/window.c

# The table of docs/partial-timing.md. It needs nvcc for the workloads.
sampling_workloads = $(patsubst %,accuracy-runs/%.bin,$(filter workloads/%,$(accuracy_programs)))
sampling-error: all
	$(MAKE) $(AM_MAKEFLAGS) $(sampling_workloads)
	$(PYTHON) -B $(srcdir)/programs/accuracy/sampling.py ./simtlab $(sampling_workloads)
.PHONY: sampling-error
