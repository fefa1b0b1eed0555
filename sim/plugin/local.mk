libsim_la_SOURCES += sim/plugin/plugins.c sim/plugin/plugins.h sim/plugin/setup.c sim/plugin/setup.h \
	sim/plugin/observing.c sim/plugin/observing.h sim/config/plugin_paths.c
include_HEADERS += sim/plugin/simtlab_plugin.h
