libsim_la_SOURCES += sim/jit/jit.h sim/exec/stretch.h
if HAVE_JIT
noinst_LTLIBRARIES += libjit.la
libsim_la_LIBADD += libjit.la
libjit_la_SOURCES = sim/jit/compile.c sim/jit/emit.h sim/jit/emit_access.c sim/jit/emit_float.c sim/jit/emit_integer.c \
	sim/jit/emit_operands.c sim/jit/emit_segment.c sim/jit/emit_unit.c sim/jit/ir.c sim/jit/ir.h sim/jit/jit.c \
	sim/jit/llvm.c sim/jit/llvm.h sim/jit/plan.c sim/jit/plan.h sim/jit/run.c sim/jit/runtime.h sim/jit/scalars.c \
	sim/jit/segments.c sim/jit/shapes.c sim/jit/translation.h
libjit_la_CPPFLAGS = $(AM_CPPFLAGS) $(LLVM_CPPFLAGS)
else
libsim_la_SOURCES += sim/jit/none.c
endif
