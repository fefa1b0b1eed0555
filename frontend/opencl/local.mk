# The extensions of the language. The device reports them, and clang is told of no others.
opencl_extensions = cl_khr_fp64 cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics \
	cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics \
	cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_3d_image_writes cl_khr_depth_images \
	cl_khr_image2d_from_buffer cl_khr_subgroups
opencl_extension_flag = -cl-ext=-all$(subst $() ,,$(addprefix $(opencl_comma)+,$(opencl_extensions)))
opencl_comma = ,
opencl_target = --target=nvptx64-nvidia-nvcl -march=sm_75
AM_CPPFLAGS += -DOPENCL_EXTENSIONS='"$(strip $(opencl_extensions))"' -DOPENCL_C_EXTENSIONS='"$(opencl_extension_flag)"' \
	-DOPENCL_TARGET_FLAGS='$(opencl_target:%="%",)' -DBUILT_OPENCL_FOLDER='"frontend/opencl/.libs"' \
	-DBUILT_VENDORS_FOLDER='"$(built_vendors_folder)"'
built_vendors_folder = $(shell realpath -m --relative-to=. '$(srcdir)/frontend/opencl')

opencl_builtins = frontend/opencl/builtins/builtins.cl frontend/opencl/builtins/arithmetic.cl \
	frontend/opencl/builtins/atomics.cl frontend/opencl/builtins/enqueue.cl frontend/opencl/builtins/groups.cl \
	frontend/opencl/builtins/images.cl frontend/opencl/builtins/memory.cl frontend/opencl/builtins/pipes.cl \
	frontend/opencl/builtins/texels.cl frontend/opencl/builtins/work_items.cl frontend/opencl/layouts.h
EXTRA_DIST += $(opencl_builtins)
CLEANFILES += frontend/opencl/builtins.bc frontend/opencl/builtins_bitcode.c frontend/opencl/vendors/simtlab.icd

# With clang's whole header, since a function that we define would hide those of its name that clang declares on demand.
frontend/opencl/builtins.bc: $(opencl_builtins) sim/device/environment.h frontend/opencl/local.mk
	$(AM_V_GEN)$(MKDIR_P) frontend/opencl && $(CLANG) $(opencl_target) -cl-std=CL2.0 -cl-no-stdinc -include opencl-c.h \
	  -Xclang $(opencl_extension_flag) -I$(srcdir) -Wall -fwrapv -O2 -c -emit-llvm $(srcdir)/frontend/opencl/builtins/builtins.cl -o $@
frontend/opencl/builtins_bitcode.c: frontend/opencl/builtins.bc
	$(AM_V_GEN){ echo '#include <stddef.h>'; echo 'const unsigned char opencl_builtins[] = {'; \
	od -An -v -tu1 frontend/opencl/builtins.bc | sed 's/[0-9][0-9]*/&,/g'; \
	echo '};'; echo 'const size_t opencl_builtins_size = sizeof opencl_builtins;'; } > $@.tmp && mv $@.tmp $@

if HAVE_CLANG
# What the command, for .cl files, shares with the driver.
noinst_LTLIBRARIES += libopencl_compiler.la
libopencl_compiler_la_SOURCES = frontend/opencl/compiler/compile.c frontend/opencl/compiler/compiler.h \
	frontend/opencl/compiler/ir.c frontend/opencl/compiler/link.c frontend/opencl/compiler/options.c \
	frontend/opencl/compiler/steps.c frontend/opencl/compiler/steps.h
nodist_libopencl_compiler_la_SOURCES = frontend/opencl/builtins_bitcode.c
simtlab_LDADD += libopencl_compiler.la libcompile.la libsim.la
endif

if HAVE_OPENCL
pkglib_LTLIBRARIES += frontend/opencl/libsimtlab-opencl.la
frontend_opencl_libsimtlab_opencl_la_SOURCES = frontend/opencl/arguments.c frontend/opencl/buffer_commands.c \
	frontend/opencl/build.c frontend/opencl/calls.def frontend/opencl/children.c frontend/opencl/command.c \
	frontend/opencl/command.h frontend/opencl/command_queue.c frontend/opencl/device_info.c frontend/opencl/dispatch.c \
	frontend/opencl/driver.c frontend/opencl/driver.h frontend/opencl/event.c frontend/opencl/formats.c \
	frontend/opencl/image.c frontend/opencl/image_commands.c frontend/opencl/kernel.c frontend/opencl/mapping.c \
	frontend/opencl/memory.c frontend/opencl/memory.h frontend/opencl/platform.c frontend/opencl/program.c \
	frontend/opencl/program.h frontend/opencl/range.c frontend/opencl/sampler.c frontend/opencl/svm.c \
	frontend/opencl/transfer.c
frontend_opencl_libsimtlab_opencl_la_LIBADD = libopencl_compiler.la libcompile.la libfrontend.la libsim.la
# The queue's threads outlast any dlclose.
frontend_opencl_libsimtlab_opencl_la_LDFLAGS = -module -avoid-version -Wl,-z,nodelete \
	-export-symbols-regex '^clGetExtensionFunctionAddress$$'
AM_CPPFLAGS += $(OPENCL_CFLAGS)

# For the command, which puts this folder on its child's library path.
opencl_driverdir = $(pkglibdir)
dist_opencl_driver_DATA = frontend/opencl/by-name.icd

# For users, and not in /etc/OpenCL/vendors, where every OpenCL program on the machine would find it.
vendorsdir = $(pkgdatadir)/vendors
vendors_DATA = frontend/opencl/vendors/simtlab.icd
endif

# Made every time, since `make install` may be given another prefix.
.PHONY: frontend/opencl/vendors/simtlab.icd
frontend/opencl/vendors/simtlab.icd:
	@$(MKDIR_P) frontend/opencl/vendors && rm -f $@ && echo "$(pkglibdir)/libsimtlab-opencl.so" > $@
