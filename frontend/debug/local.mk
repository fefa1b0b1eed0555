# The debugger goes wherever a runner does; libedit stays in the command.
libfrontend_la_SOURCES += frontend/debug/attachment.h frontend/debug/channel.h
if HAVE_DEBUGGER
libfrontend_la_SOURCES += frontend/debug/attachment.c frontend/debug/channel.c
libfrontend_la_LIBADD += libdebug.la
simtlab_SOURCES += frontend/debug/command.c frontend/debug/console.c frontend/debug/console.h \
	frontend/debug/editor.c frontend/debug/editor.h frontend/debug/script.c frontend/debug/script.h
simtlab_LDADD += $(LIBEDIT_LIBS)
else
libfrontend_la_SOURCES += frontend/debug/no_attachment.c
simtlab_SOURCES += frontend/debug/no_command.c
endif
