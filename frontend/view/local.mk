simtlab_SOURCES += frontend/view/command.c frontend/view/simulation.c frontend/view/simulation.h \
	frontend/view/options.c frontend/view/options.h
AM_CPPFLAGS += -DINSTALLED_VIEWER_FOLDER='"$(installed_viewer_folder)"'
installed_viewer_folder = $(shell realpath -ms --relative-to="$(bindir)" "$(pkglibexecdir)")

if HAVE_VIEWER
pkglibexec_PROGRAMS += simtlab-view
simtlab_view_SOURCES = frontend/view/main.c frontend/view/options.c frontend/cli/dispatch.c \
	frontend/cli/help.c frontend/cli/options.c frontend/cli/tracing.c
simtlab_view_LDADD = libviz.la liblaunch.la libsim.la
endif
