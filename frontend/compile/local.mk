# What the command shares with the libraries that compile inside a user's process.
noinst_LTLIBRARIES += libcompile.la
libcompile_la_SOURCES = frontend/compile/cache.c frontend/compile/cache.h frontend/compile/digest.c \
	frontend/compile/digest.h frontend/compile/tool.c frontend/compile/tool.h frontend/compile/files.c \
	frontend/compile/files.h frontend/compile/words.c frontend/compile/words.h

simtlab_SOURCES += frontend/cli/cc_command.c frontend/cli/source.c frontend/cli/source.h \
	frontend/compile/build.c frontend/compile/build.h frontend/compile/clang.c frontend/compile/nvcc.c \
	frontend/compile/request.c frontend/compile/request.h frontend/compile/route.c frontend/compile/route.h
simtlab_LDADD += libcompile.la
AM_CPPFLAGS += -DBUILT_HEADER_FOLDER='"$(built_header_folder)"' -DINSTALLED_HEADER_FOLDER='"$(installed_header_folder)"'
built_header_folder = $(shell realpath -m --relative-to=. '$(srcdir)/frontend/cuda/include')
installed_header_folder = $(shell realpath -ms --relative-to="$(bindir)" "$(pkgdatadir)/include")

# Under $(pkgdatadir) the headers cannot shadow a toolkit's.
EXTRA_DIST += frontend/cuda/include
install-data-local:
	(cd '$(srcdir)/frontend/cuda' && find include -type f) | while read -r file; do \
	  $(MKDIR_P) "$(DESTDIR)$(pkgdatadir)/$${file%/*}" && \
	  $(INSTALL_DATA) "$(srcdir)/frontend/cuda/$$file" "$(DESTDIR)$(pkgdatadir)/$$file" || exit; done
uninstall-local:
	rm -rf "$(DESTDIR)$(pkgdatadir)/include"
