libsim_la_SOURCES += sim/result.h sim/report/report.h sim/report/text.c sim/report/json.c \
	sim/report/metrics.c sim/report/metrics.h sim/report/bottleneck.c sim/report/bottleneck.h \
	sim/report/source.c sim/report/source.h sim/report/words.c sim/report/words.h sim/report/build.h
