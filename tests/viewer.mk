EXTRA_DIST += tests/unit/trace_files.h
if HAVE_ZSTD
UNIT_TESTS += tests/unit/test_trace
tests_unit_test_trace_LDADD = libtrace.la $(UNIT_LIBS)
E2E_TESTS += tests/e2e/test_traces.py
endif

if HAVE_VIEWER
UNIT_TESTS += tests/unit/test_viewer
tests_unit_test_viewer_CPPFLAGS = $(libviz_la_CPPFLAGS)
tests_unit_test_viewer_LDADD = libviz.la $(UNIT_LIBS)
E2E_TESTS += tests/e2e/test_pictures.py tests/e2e/test_window.py
else
E2E_TESTS += tests/e2e/test_no_viewer.py
endif
