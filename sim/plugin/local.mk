libsim_la_SOURCES += sim/plugin/plugins.c sim/plugin/plugins.h sim/plugin/setup.c sim/plugin/setup.h \
	sim/plugin/observing.c sim/plugin/observing.h sim/config/plugin_paths.c
include_HEADERS += sim/plugin/simtlab_plugin.h

simtlab_SOURCES += frontend/cli/plugin_command.c
AM_CPPFLAGS += -DBUILT_PLUGIN_FOLDER='"$(built_plugin_folder)"' -DINSTALLED_PLUGIN_FOLDER='"$(installed_plugin_folder)"'
built_plugin_folder = $(shell realpath -m --relative-to=. '$(srcdir)/sim/plugin')
installed_plugin_folder = $(shell realpath -ms --relative-to="$(bindir)" "$(includedir)")

nobase_dist_pkgdata_DATA += programs/plugins/critical.c programs/plugins/neighbours.c programs/plugins/patterns.c \
	programs/plugins/srrip.c
