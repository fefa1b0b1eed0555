libsim_la_SOURCES += sim/profile/pattern.h sim/profile/probe.c sim/profile/probe.h \
	sim/profile/listing.c sim/profile/listing.h sim/profile/recorder.c sim/profile/recorder.h \
	sim/profile/profile.c sim/profile/profile.h sim/profile/estimate.c sim/profile/estimate.h \
	sim/profile/habits.c sim/profile/habits.h sim/profile/cures.c sim/profile/cures.h \
	sim/profile/shape.c sim/profile/shape.h sim/profile/advice.c sim/profile/advice.h \
	sim/profile/facts.c sim/profile/facts.h sim/profile/terminal.c sim/profile/terminal.h
libsim_la_SOURCES += sim/profile/page.c sim/profile/page.h
nodist_libsim_la_SOURCES += sim/profile/page_template.c
CLEANFILES += sim/profile/page_template.c

# Each of these replaces the line of page.html that has its name between at signs.
PAGE_PARTS = sim/profile/page/page.css sim/profile/page/elements.js sim/profile/page/source.js \
	sim/profile/page/charts.js sim/profile/page/page.js
EXTRA_DIST += sim/profile/page/page.html $(PAGE_PARTS)

sim/profile/page_template.c: sim/profile/page/page.html $(PAGE_PARTS) sim/profile/local.mk
	$(AM_V_GEN)$(MKDIR_P) sim/profile && { \
	echo '#include "sim/profile/page.h"'; \
	echo 'const unsigned char page_template[] = {'; \
	for part in $(PAGE_PARTS); do printf '/^@%s@$$/{\nr %s\nd\n}\n' "$${part##*/}" "$(srcdir)/$$part"; done | \
		sed -f - "$(srcdir)/sim/profile/page/page.html" | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'; \
	echo '0};'; } >$@.tmp && mv $@.tmp $@
