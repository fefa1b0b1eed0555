libsim_la_SOURCES += sim/check/access.c sim/check/barriers.c sim/check/buffers.c sim/check/check.h sim/check/checker.c \
	sim/check/clock.c sim/check/clock.h sim/check/collectives.c sim/check/copies.c sim/check/doubts.c sim/check/findings.c \
	sim/check/frames.c sim/check/history.c sim/check/history.h sim/check/kinds.def sim/check/leaks.c sim/check/map.c sim/check/map.h sim/check/order.c \
	sim/check/pieces.c sim/check/pointers.c sim/check/races.c sim/check/regions.c sim/check/sites.c sim/check/state.h \
	sim/check/stops.c sim/check/text.c sim/check/text.h sim/check/traits.c sim/check/undefined.c sim/exec/shfl.h
