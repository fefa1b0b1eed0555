libsim_la_SOURCES += sim/profile/pattern.h sim/profile/probe.c sim/profile/probe.h \
	sim/profile/listing.c sim/profile/listing.h sim/profile/recorder.c sim/profile/recorder.h \
	sim/profile/profile.c sim/profile/profile.h sim/profile/estimate.c sim/profile/estimate.h \
	sim/profile/habits.c sim/profile/habits.h sim/profile/cures.c sim/profile/cures.h \
	sim/profile/shape.c sim/profile/shape.h sim/profile/advice.c sim/profile/advice.h \
	sim/profile/facts.c sim/profile/facts.h sim/profile/terminal.c sim/profile/terminal.h
