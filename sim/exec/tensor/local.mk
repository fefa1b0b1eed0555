libisa_la_SOURCES += isa/matrix.c isa/matrix.h isa/parse/async.c isa/parse/matrix.c
libsim_la_SOURCES += sim/exec/tensor/tensor.h sim/exec/tensor/choose.c sim/exec/tensor/copies.c \
	sim/exec/tensor/descriptors.c sim/exec/tensor/fragments.c sim/exec/tensor/mbarrier.c sim/exec/tensor/products.c \
	sim/exec/tensor/scalar_products.c sim/machine/products.c
