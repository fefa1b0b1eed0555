nobase_dist_pkgdata_DATA += programs/opencl/host.c programs/opencl/host.h \
	programs/opencl/convolution.c programs/opencl/convolution.cl programs/opencl/enqueue.c programs/opencl/enqueue.cl \
	programs/opencl/histogram.c programs/opencl/histogram.cl programs/opencl/linked_list.c programs/opencl/linked_list.cl \
	programs/opencl/peak.c programs/opencl/peak.cl programs/opencl/pipes.c programs/opencl/pipes.cl

if HAVE_OPENCL
noinst_LTLIBRARIES += libopencl_host.la
libopencl_host_la_SOURCES = programs/opencl/host.c
libopencl_host_la_CPPFLAGS = $(OPENCL_CFLAGS) -DKERNEL_FOLDER='"$(abs_srcdir)/programs/opencl"'
libopencl_host_la_LIBADD = $(OPENCL_LIBS)

noinst_PROGRAMS += programs/opencl/convolution programs/opencl/enqueue programs/opencl/histogram \
	programs/opencl/linked_list programs/opencl/peak programs/opencl/pipes
programs_opencl_convolution_LDADD = libopencl_host.la
programs_opencl_enqueue_LDADD = libopencl_host.la
programs_opencl_histogram_LDADD = libopencl_host.la
programs_opencl_linked_list_LDADD = libopencl_host.la
programs_opencl_peak_LDADD = libopencl_host.la
programs_opencl_pipes_LDADD = libopencl_host.la
endif
