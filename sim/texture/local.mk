libisa_la_SOURCES += isa/image.h isa/parse/image.c
libsim_la_SOURCES += \
	sim/texture/image.c sim/texture/image.h sim/texture/texel.c sim/texture/texel.h sim/texture/filter.c \
	sim/texture/cube.c sim/texture/cube.h sim/texture/detail.c sim/texture/footprint.c sim/texture/sampling.h \
	sim/texture/instructions.c sim/texture/instructions.h sim/texture/fetch.c sim/texture/query.c sim/texture/surface.c
