noinst_LTLIBRARIES += libisa.la
libisa_la_SOURCES = \
	isa/arena.c isa/arena.h isa/bits.h isa/diag.c isa/diag.h isa/table.c isa/table.h \
	isa/types.c isa/types.h isa/opcodes.c isa/opcodes.h isa/ops.def isa/module.c isa/module.h isa/names.c isa/names.h \
	isa/flow.c isa/flow.h isa/liveness.c isa/liveness.h isa/slots.c isa/slots.h isa/program.c isa/program.h \
	isa/dataflow.c isa/dataflow.h isa/builtins.c isa/builtins.h isa/contraction.c isa/contraction.h \
	isa/parse/parser.h isa/parse/lexer.c isa/parse/expression.c isa/parse/scope.c isa/parse/declaration.c \
	isa/parse/mnemonic.c isa/parse/instruction.c isa/parse/directive.c \
	isa/arith/float.c isa/arith/float.h isa/arith/evaluate.c isa/arith/evaluate.h isa/arith/families.h \
	isa/arith/approximate.c isa/arith/sfu.h isa/arith/sfu_tables.c \
	isa/arith/integer.c isa/arith/float_ops.c isa/arith/convert.c isa/arith/video.c isa/parse/video.c
