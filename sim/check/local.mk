libsim_la_SOURCES += sim/check/check.h
