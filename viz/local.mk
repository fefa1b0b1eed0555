EXTRA_DIST += programs/bench/view.py
if HAVE_VIEWER
noinst_LTLIBRARIES += libviz.la
libviz_la_SOURCES = viz/request.h viz/show.c viz/show.h viz/window.c viz/animation.c \
	viz/viewer.c viz/viewer.h viz/actions.c \
	viz/moment.c viz/history.c viz/history.h viz/footprint.c viz/footprint.h \
	viz/canvas.c viz/canvas.h viz/text.c viz/theme.c viz/theme.h \
	viz/frame.c viz/frame.h viz/pane.c viz/widgets.c viz/sentences.c viz/keys.c \
	viz/chip_view.c viz/sm_view.c viz/issue_views.c viz/timeline_view.c \
	viz/warp_view.c viz/code_view.c viz/access_view.c viz/register_view.c
libviz_la_CPPFLAGS = $(AM_CPPFLAGS) $(SDL_CFLAGS)
libviz_la_LIBADD = libtrace.la $(SDL_LIBS) -lgif

check_PROGRAMS += programs/bench/view_host
programs_bench_view_host_CPPFLAGS = $(libviz_la_CPPFLAGS)
programs_bench_view_host_LDADD = libviz.la libsim.la

bench-view: simtlab$(EXEEXT) programs/bench/view_host$(EXEEXT)
	$(PYTHON) -B $(srcdir)/programs/bench/view.py .
endif
.PHONY: bench-view
