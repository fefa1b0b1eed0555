noinst_LTLIBRARIES += libisa.la
libisa_la_SOURCES = isa/diag.c isa/diag.h isa/bits.h isa/types.c isa/types.h
