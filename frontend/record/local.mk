# The validator goes wherever a runner does. What stands between a program and a real driver has a folder of its own.
libfrontend_la_SOURCES += frontend/record/validator.h
recorderdir = $(pkglibdir)/record
recorder_LTLIBRARIES =
AM_CPPFLAGS += -DBUILT_RECORD_FOLDER='"frontend/record/.libs"'
noinst_LTLIBRARIES += libgpu.la
libgpu_la_SOURCES = frontend/record/gpu_calls.c frontend/record/gpu.h

if HAVE_ZSTD
libfrontend_la_SOURCES += frontend/record/differences.c frontend/record/recording.c frontend/record/recording.h \
	frontend/record/replay.c frontend/record/replay.h frontend/record/validator.c frontend/record/writers.c

libgpu_la_SOURCES += frontend/record/gpu.c frontend/record/ledger.c frontend/record/ledger.h \
	frontend/cuda/driver/image.c
libgpu_la_LIBADD = $(ZSTD_LIBS) $(LZ4_LIBS)

simtlab_SOURCES += frontend/record/plan_on_gpu.c frontend/record/plan_on_gpu.h frontend/record/record_command.c \
	frontend/record/record_command.h frontend/record/validate_command.c frontend/record/verdict.c \
	frontend/record/verdict.h
simtlab_LDADD += libgpu.la libfrontend.la libsim.la

recorder_LTLIBRARIES += frontend/record/libcuda.la
frontend_record_libcuda_la_SOURCES = frontend/record/forwarders.c frontend/record/interposer.c \
	frontend/record/interposer.h frontend/record/recording.c frontend/cuda/driver/entry_points.c frontend/spool.c \
	frontend/record/witness.c frontend/record/witness.h sim/file.c
frontend_record_libcuda_la_LIBADD = libgpu.la libisa.la $(JANSSON_LIBS) -lm
frontend_record_libcuda_la_LDFLAGS = $(frontend_cuda_libcuda_la_LDFLAGS)

if HAVE_OPENCL
recorder_LTLIBRARIES += frontend/record/simtlab-record-opencl.la
frontend_record_simtlab_record_opencl_la_SOURCES = frontend/record/layer.c frontend/record/layer.h \
	frontend/record/layer_memory.c frontend/record/layer_launches.c frontend/record/ledger.c \
	frontend/record/recording.c frontend/record/witness.c frontend/spool.c isa/arena.c isa/diag.c
frontend_record_simtlab_record_opencl_la_LIBADD = $(JANSSON_LIBS) $(ZSTD_LIBS)
frontend_record_simtlab_record_opencl_la_LDFLAGS = -module -avoid-version -Wl,-z,nodelete
endif
else
libfrontend_la_SOURCES += frontend/record/no_validator.c
simtlab_SOURCES += frontend/record/no_commands.c
endif
