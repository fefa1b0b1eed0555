EXTRA_DIST += sim/debug/debugger.h
if HAVE_DEBUGGER
noinst_LTLIBRARIES += libdebug.la
libdebug_la_SOURCES = sim/debug/breakpoints.c sim/debug/commands.c sim/debug/completion.c sim/debug/data.c \
	sim/debug/datatype.c sim/debug/datatype.h sim/debug/debugger.c sim/debug/debugger.h sim/debug/dwarf.c \
	sim/debug/dwarf.h sim/debug/dwarf_types.c sim/debug/evaluate.c sim/debug/expression.c sim/debug/expression.h \
	sim/debug/focus.c sim/debug/format.c sim/debug/history.c sim/debug/history.h sim/debug/listing.c \
	sim/debug/locations.c sim/debug/motion.c sim/debug/names.c sim/debug/reverse.c sim/debug/sections.c \
	sim/debug/sections.h sim/debug/session.h sim/debug/state.c sim/debug/stops.c sim/debug/symbols.c \
	sim/debug/symbols.h sim/debug/thread.c sim/debug/thread.h sim/debug/value.c sim/debug/value.h \
	sim/debug/watchpoints.c
libdebug_la_LIBADD = $(LIBDW_LIBS)
endif
