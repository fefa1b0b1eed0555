# The drop-in CUDA libraries. Under $(pkglibdir) they cannot shadow NVIDIA's.
# The calls in each ordered/ folder are compiled twice, the second time as their per-thread twins.
per_thread = -DCUDA_API_PER_THREAD_DEFAULT_STREAM
cuda_headers = frontend/cuda/include/cuda.h frontend/cuda/include/cuda_driver_types.h \
	frontend/cuda/include/cuda_runtime_api.h frontend/cuda/include/driver_types.h frontend/cuda/include/cuda_linkage.h \
	frontend/cuda/include/cuda_attributes.def frontend/cuda/include/cuda_errors.def \
	frontend/cuda/include/cuda_properties.def

ordered_driver_sources = frontend/cuda/driver/ordered/ordered.h frontend/cuda/driver/ordered/allocations.c \
	frontend/cuda/driver/ordered/launches.c frontend/cuda/driver/ordered/streams.c \
	frontend/cuda/driver/ordered/transfers.c
noinst_LTLIBRARIES += libdriver_twins.la
libdriver_twins_la_SOURCES = $(ordered_driver_sources)
libdriver_twins_la_CPPFLAGS = $(AM_CPPFLAGS) $(per_thread)

pkglib_LTLIBRARIES += frontend/cuda/libcuda.la
frontend_cuda_libcuda_la_SOURCES = $(cuda_headers) $(ordered_driver_sources) frontend/cuda/unsupported.h \
	frontend/cuda/status.h \
	frontend/cuda/driver/calls.def frontend/cuda/driver/capture.c frontend/cuda/driver/context.c \
	frontend/cuda/driver/device.c frontend/cuda/driver/driver.c frontend/cuda/driver/driver.h \
	frontend/cuda/driver/entry_points.c frontend/cuda/driver/event.c frontend/cuda/driver/function.c \
	frontend/cuda/driver/graph.c frontend/cuda/driver/graph_exec.c frontend/cuda/driver/graph_nodes.c \
	frontend/cuda/driver/image.c frontend/cuda/driver/image.h frontend/cuda/driver/jit_log.c \
	frontend/cuda/driver/launch.c frontend/cuda/driver/link.c frontend/cuda/driver/memory.c \
	frontend/cuda/driver/memory.h frontend/cuda/driver/module.c frontend/cuda/driver/module.h \
	frontend/cuda/driver/objects.c frontend/cuda/driver/operation.c frontend/cuda/driver/output.c \
	frontend/cuda/driver/output.h frontend/cuda/driver/pointers.c frontend/cuda/driver/pool.c \
	frontend/cuda/driver/results.c frontend/cuda/driver/stream.c frontend/cuda/driver/transfer.c \
	frontend/cuda/driver/unsupported.c frontend/cuda/driver/versions.c frontend/cuda/driver/work.h
frontend_cuda_libcuda_la_LIBADD = libdriver_twins.la libfrontend.la libsim.la $(ZSTD_LIBS) $(LZ4_LIBS)
if HAVE_LIBELF
frontend_cuda_libcuda_la_SOURCES += frontend/cuda/driver/cubin.c frontend/cuda/driver/cubin.h
frontend_cuda_libcuda_la_LIBADD += $(LIBELF_LIBS)
endif
# Its threads outlive any dlclose.
frontend_cuda_libcuda_la_LDFLAGS = -version-info 1:0:0 -Wl,-z,nodelete -Wl,-Bsymbolic-functions

# Libtool cannot give two libraries one name, so the runtimes are linked as programs that happen to be shared objects.
runtime_sources = $(ordered_runtime_sources) frontend/cuda/runtime/calls.def frontend/cuda/runtime/copies.c \
	frontend/cuda/runtime/device.c frontend/cuda/runtime/functions.c frontend/cuda/runtime/graphs.c \
	frontend/cuda/runtime/memory.c frontend/cuda/runtime/registry.c frontend/cuda/runtime/runtime.h \
	frontend/cuda/runtime/state.c frontend/cuda/runtime/streams.c frontend/cuda/runtime/unsupported.c
ordered_runtime_sources = frontend/cuda/runtime/ordered/launches.c frontend/cuda/runtime/ordered/streams.c \
	frontend/cuda/runtime/ordered/transfers.c
link_runtime = $(CC) $(CFLAGS) $(LDFLAGS) -shared -pthread -o $@ -Wl,-soname,$(@F) -Wl,-Bsymbolic-functions \
	-Wl,--enable-new-dtags,-rpath,'$$ORIGIN' -Wl,--version-script,$(srcdir)/frontend/cuda/runtime/cudart$(subst .,,$(suffix $@)).map
whole = -Wl,--whole-archive $(1) -Wl,--no-whole-archive frontend/cuda/.libs/libcuda.so.1
EXTRA_DIST += frontend/cuda/runtime/cudart12.map frontend/cuda/runtime/cudart13.map
runtimedir = $(pkglibdir)
runtime_PROGRAMS = frontend/cuda/libcudart.so.12 frontend/cuda/libcudart.so.13
ARFLAGS = cr
noinst_LIBRARIES = libruntime12_twins.a libruntime13_twins.a

frontend_cuda_libcudart_so_12_SOURCES = $(runtime_sources) frontend/cuda/runtime/cuda12.c
frontend_cuda_libcudart_so_12_CFLAGS = $(AM_CFLAGS) -fPIC -DCUDART_VERSION=12090
frontend_cuda_libcudart_so_12_LINK = $(link_runtime)
frontend_cuda_libcudart_so_12_LDADD = $(call whole,libruntime12_twins.a)
frontend_cuda_libcudart_so_12_DEPENDENCIES = libruntime12_twins.a frontend/cuda/libcuda.la
libruntime12_twins_a_SOURCES = $(ordered_runtime_sources)
libruntime12_twins_a_CFLAGS = $(frontend_cuda_libcudart_so_12_CFLAGS) $(per_thread)

frontend_cuda_libcudart_so_13_SOURCES = $(runtime_sources)
frontend_cuda_libcudart_so_13_CFLAGS = $(AM_CFLAGS) -fPIC
frontend_cuda_libcudart_so_13_LINK = $(link_runtime)
frontend_cuda_libcudart_so_13_LDADD = $(call whole,libruntime13_twins.a)
frontend_cuda_libcudart_so_13_DEPENDENCIES = libruntime13_twins.a frontend/cuda/libcuda.la
libruntime13_twins_a_SOURCES = $(ordered_runtime_sources)
libruntime13_twins_a_CFLAGS = $(frontend_cuda_libcudart_so_13_CFLAGS) $(per_thread)

# In the build tree too, all the libraries are in one folder.
noinst_DATA = frontend/cuda/.libs/libcudart.so.12 frontend/cuda/.libs/libcudart.so.13
frontend/cuda/.libs/libcudart.so.%: frontend/cuda/libcudart.so.%
	$(AM_V_at)ln -sf ../$(@F) $@

AM_CPPFLAGS += $(REDIRECT_CFLAGS)
if HAVE_REDIRECT
pkglib_LTLIBRARIES += frontend/cuda/simtlab-redirect.la
frontend_cuda_simtlab_redirect_la_SOURCES = frontend/cuda/redirect/compilers.c frontend/cuda/redirect/patch.c \
	frontend/cuda/redirect/patch.h frontend/cuda/redirect/preload.c frontend/cuda/redirect/runtime.c
frontend_cuda_simtlab_redirect_la_LIBADD = $(REDIRECT_LIBS)
frontend_cuda_simtlab_redirect_la_LDFLAGS = -module -avoid-version
# It is loaded into programs that have no sanitizer's runtime. Automake would take a plain name here for its own rule.
%/simtlab-redirect.la: override CFLAGS := $(filter-out -fsanitize=%,$(CFLAGS))
endif
