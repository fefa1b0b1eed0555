libsim_la_SOURCES += sim/file.c sim/file.h sim/host_clock.h \
	sim/config/builtin.c sim/config/builtin.h sim/config/config.h sim/config/derived.c \
	sim/config/document.c sim/config/document.h sim/config/export.c sim/config/export.h \
	sim/config/fields.c sim/config/fields.def sim/config/fields.h sim/config/load.c \
	sim/config/occupancy.c sim/config/occupancy.h sim/config/validate.c sim/config/validate.h \
	sim/config/nearest.c sim/config/nearest.h sim/config/value.c sim/config/value.h
nodist_libsim_la_SOURCES = sim/config/builtin_texts.c
CLEANFILES += sim/config/builtin_texts.c

# In the order of `simtlab config list`.
BUILTIN_CONFIGS = configs/gtx480.yaml configs/gtx580.yaml configs/c2050.yaml \
	configs/gtx680.yaml configs/k20.yaml configs/k40.yaml \
	configs/hd7970.yaml configs/r9-290x.yaml configs/kaveri.yaml configs/h100.yaml
nobase_dist_pkgdata_DATA += $(BUILTIN_CONFIGS)

sim/config/builtin_texts.c: $(BUILTIN_CONFIGS) sim/config/local.mk
	$(AM_V_GEN)$(MKDIR_P) sim/config && { \
	echo '#include "sim/config/builtin.h"'; \
	echo 'const struct builtin_config builtin_configs[] = {'; \
	for file in $(BUILTIN_CONFIGS); do \
		echo "{\"$$(basename $$file .yaml)\", (const unsigned char[]){"; \
		od -An -v -tu1 "$(srcdir)/$$file" | sed 's/[0-9][0-9]*/&,/g'; \
		echo '0}},'; \
	done; \
	echo '{0}};'; } >$@.tmp && mv $@.tmp $@
