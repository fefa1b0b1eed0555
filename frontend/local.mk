# What the command and the driver library share.
noinst_LTLIBRARIES += libfrontend.la
libfrontend_la_SOURCES = frontend/settings.c frontend/settings.h frontend/runner.c frontend/runner.h \
	frontend/progress.c frontend/progress.h frontend/selection.c frontend/selection.h frontend/spool.c frontend/spool.h \
	frontend/queue.c frontend/queue.h frontend/costs.c frontend/summary.c frontend/summary.h
libfrontend_la_LIBADD = libtrace.la

noinst_LTLIBRARIES += liblaunch.la
liblaunch_la_SOURCES = frontend/launch/arguments.c frontend/launch/arguments.h \
	frontend/launch/buffer.c frontend/launch/buffer.h frontend/launch/contents.c frontend/launch/contents.h \
	frontend/launch/element.c frontend/launch/element.h frontend/launch/flags.c frontend/launch/flags.h \
	frontend/launch/job.c frontend/launch/job.h frontend/launch/npy.c frontend/launch/npy.h \
	frontend/launch/plan.c frontend/launch/plan.h frontend/launch/pool.c frontend/launch/pool.h \
	frontend/launch/reader.c frontend/launch/reader.h

bin_PROGRAMS += simtlab
simtlab_SOURCES = frontend/cli/main.c frontend/cli/commands.h frontend/cli/options.c frontend/cli/options.h \
	frontend/cli/run_options.c frontend/cli/run_options.h frontend/cli/launch_options.c frontend/cli/launch_options.h \
	frontend/cli/target.c frontend/cli/target.h frontend/cli/program.c frontend/cli/program.h \
	frontend/cli/compare.c frontend/cli/compare.h frontend/cli/run_command.c frontend/cli/disasm_command.c \
	frontend/cli/occupancy_command.c frontend/cli/config_command.c frontend/cli/profile_command.c \
	frontend/cli/tracing.c frontend/cli/tracing.h
simtlab_SOURCES += frontend/cli/check_command.c frontend/cli/suppressions.c frontend/cli/suppressions.h
simtlab_SOURCES += frontend/cli/commands.c frontend/cli/dispatch.c frontend/cli/completion.c frontend/cli/help.c \
	frontend/cli/help.h frontend/cli/man_page.c frontend/cli/own_files.c frontend/cli/own_files.h
simtlab_LDADD = liblaunch.la libfrontend.la libsim.la
# The command finds the driver relative to itself, so an installed tree can be moved.
AM_CPPFLAGS += -DBUILT_DRIVER_FOLDER='"frontend/cuda/.libs"' -DINSTALLED_DRIVER_FOLDER='"$(installed_driver_folder)"'
installed_driver_folder = $(shell realpath -ms --relative-to="$(bindir)" "$(pkglibdir)")

completionsdir = $(datadir)/bash-completion/completions
dist_completions_DATA = frontend/cli/simtlab.bash

# The command writes its own man page, so a cross build has none.
nodist_man1_MANS = $(if $(filter $(build_triplet),$(host_triplet)),simtlab.1)
CLEANFILES += simtlab.1
simtlab.1: simtlab$(EXEEXT)
	$(AM_V_GEN)./simtlab help --man >$@.tmp && mv $@.tmp $@

lib_LTLIBRARIES += libsimtlab.la
include_HEADERS = sim/simtlab.h
libsimtlab_la_SOURCES = sim/simtlab.c
libsimtlab_la_LIBADD = libsim.la
libsimtlab_la_LDFLAGS = -version-info 0:0:0 -export-symbols-regex '^simtlab_'

simtlab_SOURCES += frontend/cli/host_listing.h
if HAVE_HOST_LISTING
simtlab_SOURCES += frontend/cli/host_listing.c
simtlab_LDADD += $(LIBDW_LIBS)
else
simtlab_SOURCES += frontend/cli/no_host_listing.c
endif
