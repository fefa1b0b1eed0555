noinst_LTLIBRARIES += libtrace.la
libtrace_la_SOURCES = sim/trace/bytes.h sim/trace/format.h sim/trace/chunk.c sim/trace/lanes.c \
	sim/trace/recorder.c sim/trace/recorder.h sim/trace/recording.h sim/trace/sink.c sim/trace/describe.c \
	sim/trace/record_steps.c sim/trace/record_lanes.c sim/trace/record_activity.c \
	sim/trace/trace.c sim/trace/trace.h sim/trace/reading.h sim/trace/cache.c sim/trace/parse.c sim/trace/slice.c \
	sim/trace/activity.c sim/trace/perfetto.c sim/trace/perfetto.h
libtrace_la_LIBADD = $(ZSTD_LIBS)
AM_CPPFLAGS += $(ZSTD_CFLAGS)
