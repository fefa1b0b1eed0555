# The tarball, installing, the Debian package, and the checks of each. docs/releasing.md describes the targets.
EXTRA_DIST += debian scripts/check-aarch64 scripts/check-install scripts/libtool-anywhere scripts/try-installed
nobase_doc_DATA = README.md $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/docs/*.* $(srcdir)/docs/*/*.*))

# A folder in EXTRA_DIST brings along whatever was built in it.
dist-hook:
	chmod -R u+w $(distdir)
	cd $(distdir) && rm -f $(check_PROGRAMS) $(noinst_PROGRAMS) $(EXTRA_PROGRAMS) && \
	  find . \( -name .deps -o -name .libs -o -name .dirstamp -o -name __pycache__ -o -name '*.o' -o -name '*.lo' \
	    -o -name '*.log' -o -name '*.trs' \) -prune -exec rm -r {} +

# Libtool cannot take a prefix with a space or the like. No library of ours depends on where it is installed.
%.la: private override libdir := $(shell printf %s "$(libdir)" | tr -c 'A-Za-z0-9/._+-' _)
install-% uninstall-%: private LIBTOOL := $(srcdir)/scripts/libtool-anywhere $(LIBTOOL)

built_parts =
if HAVE_JIT
built_parts += jit
endif
if HAVE_CLANG
built_parts += cuda
endif
if HAVE_OPENCL
built_parts += opencl
endif
if HAVE_VIEWER
built_parts += viewer
endif

installcheck-local:
	$(srcdir)/scripts/try-installed "$(DESTDIR)$(bindir)" "$(DESTDIR)$(pkgdatadir)" $(built_parts)

# These builds show that something compiles or installs, so they are not optimised.
check_install = CC='$(CC)' CFLAGS=-O0 $(srcdir)/scripts/check-install
check-tarball: dist
	$(check_install) $(distdir).tar.gz $(built_parts)
check-clone:
	$(check_install) 'file://$(abs_srcdir)' $(built_parts)

# Each of the rest builds from the tarball, since Autoconf allows no second build of a configured source tree.
unpack = rm -rf $(1) && mkdir -p $(1) && tar -xzf $(distdir).tar.gz -C $(1) --strip-components=1
own_make = env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL

COMPILERS = gcc $(notdir $(CLANG))
check-compilers: dist
	for compiler in $(COMPILERS); do \
	  $(call unpack,release/compiler) && \
	  (cd release/compiler && ./configure --quiet CC=$$compiler CFLAGS='-O2 -Werror' && \
	    $(own_make) make -s -j"$$(nproc)" check TESTS='tests/unit/test_handlers tests/e2e/test_hardware.py') || exit; \
	done

check-aarch64: dist
	$(call unpack,release/aarch64-source)
	$(own_make) $(srcdir)/scripts/check-aarch64 release/aarch64-source release/aarch64

deb: dist
	rm -rf release/deb && $(call unpack,release/deb/$(distdir))
	cd release/deb/$(distdir) && builder="$${DEBFULLNAME:-$$(id -un)} <$${DEBEMAIL:-$$(id -un)@$$(uname -n)}>" && \
	  $(SED) -i "/^Source:/a Maintainer: $$builder" debian/control && \
	  printf '%s (%s) unstable; urgency=medium\n\n  * Built from the tarball.\n\n -- %s  %s\n' \
	    $(PACKAGE) $(VERSION) "$$builder" "$$(date -R)" >debian/changelog
	cd release/deb/$(distdir) && $(own_make) dpkg-buildpackage --build=binary --no-sign
	cp release/deb/$(PACKAGE)_$(VERSION)_*.deb .

as_root = $$([ "$$(id -u)" = 0 ] || echo sudo)
check-deb: deb
	lintian --fail-on error,warning --suppress-tags root-in-contact,bogus-mail-host,bogus-mail-host-in-debian-changelog \
	  $(PACKAGE)_$(VERSION)_*.deb
	$(as_root) apt-get install -y -qq --reinstall --no-install-recommends ./$(PACKAGE)_$(VERSION)_*.deb
	$(srcdir)/scripts/try-installed /usr/bin /usr/share/simtlab $(built_parts) && man -w simtlab; \
	  status=$$?; $(as_root) dpkg --purge $(PACKAGE) && exit $$status

distclean-local:
	rm -rf release $(PACKAGE)_$(VERSION)_*.deb

.PHONY: check-tarball check-clone check-compilers check-aarch64 deb check-deb
