# Everything below the front ends. Our own programs link it whole; libsimtlab exports only simtlab.h.
noinst_LTLIBRARIES += libsim.la
libsim_la_SOURCES = sim/counters.c sim/counters.h sim/counters.def sim/stalls.def \
	sim/timing/policy.c sim/timing/policy.h
libsim_la_LIBADD = libisa.la $(YAML_LIBS) $(JANSSON_LIBS) -lm
