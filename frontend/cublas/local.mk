# cuBLAS, on the driver API alone. Like the runtimes, each version is linked as a program that is a shared object.
EXTRA_DIST += frontend/cublas/kernels.cu
if HAVE_CLANG
runtime_PROGRAMS += frontend/cublas/libcublas.so.12 frontend/cublas/libcublas.so.13 \
	frontend/cublas/libcublasLt.so.12 frontend/cublas/libcublasLt.so.13
noinst_DATA += frontend/cuda/.libs/libcublas.so.12 frontend/cuda/.libs/libcublas.so.13 \
	frontend/cuda/.libs/libcublasLt.so.12 frontend/cuda/.libs/libcublasLt.so.13
noinst_LIBRARIES += libblas.a
endif
frontend/cuda/.libs/libcublas%: frontend/cublas/libcublas% frontend/cuda/libcuda.la
	$(AM_V_at)ln -sf ../../cublas/$(@F) $@

blas_flags = $(AM_CFLAGS) -fPIC
libblas_a_SOURCES = frontend/cublas/arguments.h frontend/cublas/copies.c frontend/cublas/handle.c \
	frontend/cublas/handle.h frontend/cublas/matrices.c frontend/cublas/unsupported.c frontend/cublas/unsupported.h \
	frontend/cublas/vectors.c
nodist_libblas_a_SOURCES = frontend/cublas/kernels_text.c
libblas_a_CFLAGS = $(blas_flags)

# Programs ask for each symbol with the library's own name as its version.
link_blas = $(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ -Wl,-soname,$(@F) -Wl,--default-symver \
	-Wl,--enable-new-dtags,-rpath,'$$ORIGIN'

frontend_cublas_libcublas_so_12_SOURCES = frontend/cublas/about.c
frontend_cublas_libcublas_so_12_CFLAGS = $(blas_flags) -DCUBLAS_VER_MAJOR=12
frontend_cublas_libcublas_so_12_LINK = $(link_blas)
frontend_cublas_libcublas_so_12_LDADD = $(call whole,libblas.a)
frontend_cublas_libcublas_so_12_DEPENDENCIES = libblas.a frontend/cuda/libcuda.la
frontend_cublas_libcublasLt_so_12_SOURCES = frontend/cublas/lt.c
frontend_cublas_libcublasLt_so_12_CFLAGS = $(blas_flags)
frontend_cublas_libcublasLt_so_12_LINK = $(link_blas)

frontend_cublas_libcublas_so_13_SOURCES = frontend/cublas/about.c
frontend_cublas_libcublas_so_13_CFLAGS = $(blas_flags) -DCUBLAS_VER_MAJOR=13
frontend_cublas_libcublas_so_13_LINK = $(link_blas)
frontend_cublas_libcublas_so_13_LDADD = $(call whole,libblas.a)
frontend_cublas_libcublas_so_13_DEPENDENCIES = libblas.a frontend/cuda/libcuda.la
frontend_cublas_libcublasLt_so_13_SOURCES = frontend/cublas/lt.c
frontend_cublas_libcublasLt_so_13_CFLAGS = $(blas_flags)
frontend_cublas_libcublasLt_so_13_LINK = $(link_blas)

# Without line numbers, which would name files of the machine that built it.
CLEANFILES += frontend/cublas/kernels.ptx frontend/cublas/kernels_text.c
frontend/cublas/kernels.ptx: frontend/cublas/kernels.cu frontend/cublas/arguments.h \
		$(wildcard $(srcdir)/frontend/cuda/include/simtlab/*.h)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CLANG) -x cuda -nocudainc -nocudalib --cuda-path=/nonexistent --cuda-device-only \
	  --cuda-gpu-arch=sm_75 --cuda-feature=+ptx70 -I '$(srcdir)/frontend/cuda/include' -include cuda_runtime.h \
	  -std=c++17 -O3 -Wall -S -fno-verbose-asm -o $@ $<
frontend/cublas/kernels_text.c: frontend/cublas/kernels.ptx
	$(AM_V_GEN){ echo 'const char cublas_kernels[] ='; sed 's/["\\]/\\&/g; s/.*/"&\\n"/' $<; echo ';'; } >$@.tmp && \
	  mv $@.tmp $@
