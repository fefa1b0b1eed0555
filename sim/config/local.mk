libsim_la_SOURCES += sim/file.c sim/file.h sim/config/document.c sim/config/document.h
