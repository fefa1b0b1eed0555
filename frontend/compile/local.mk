# What the command shares with the libraries that compile inside a user's process.
noinst_LTLIBRARIES += libcompile.la
libcompile_la_SOURCES = frontend/compile/cache.c frontend/compile/cache.h frontend/compile/digest.c \
	frontend/compile/digest.h frontend/compile/tool.c frontend/compile/tool.h
