nobase_dist_pkgdata_DATA += programs/README.md programs/references.py \
	programs/convolution/convolution.cu programs/convolution/convolution.ptx programs/convolution/filtered.npy \
	programs/convolution/launch.yaml programs/convolution/signal.npy \
	programs/first-lesson/launch.yaml programs/first-lesson/squares.ptx \
	programs/histogram/bins.npy programs/histogram/histogram.cu programs/histogram/histogram.ptx \
	programs/histogram/launch.yaml \
	programs/mandelbrot/iterations.npy programs/mandelbrot/launch.yaml programs/mandelbrot/mandelbrot.cu \
	programs/mandelbrot/mandelbrot.ptx \
	programs/matmul/c.npy programs/matmul/launch.yaml programs/matmul/matmul.cu programs/matmul/matmul.ptx \
	programs/nbody/accelerations.npy programs/nbody/launch.yaml programs/nbody/nbody.cu programs/nbody/nbody.ptx \
	programs/recursion/launch.yaml programs/recursion/numbers.npy programs/recursion/recursion.cu \
	programs/recursion/recursion.ptx \
	programs/reduce/launch.yaml programs/reduce/reduce.cu programs/reduce/reduce.ptx programs/reduce/sums.npy \
	programs/saxpy/launch.yaml programs/saxpy/saxpy.cu programs/saxpy/saxpy.ptx programs/saxpy/y.npy \
	programs/scan/data.npy programs/scan/launch.yaml programs/scan/scan.cu programs/scan/scan.ptx \
	programs/spin-lock/launch.yaml programs/spin-lock/spin-lock.cu programs/spin-lock/spin-lock.ptx \
	programs/stencil/launch.yaml programs/stencil/plate.npy programs/stencil/stencil.cu programs/stencil/stencil.ptx \
	programs/transpose/launch.yaml programs/transpose/naive.yaml programs/transpose/out.npy \
	programs/transpose/padded.yaml programs/transpose/tiled.yaml programs/transpose/transpose.cu \
	programs/transpose/transpose.ptx

include programs/labs/local.mk

# The PTX and the data are committed, so that nothing else needs a CUDA toolkit. Line information keeps bare file names.
NVCC = nvcc
examples-ptx:
	for source in $(filter-out $(srcdir)/programs/microbenchmarks/% %/train.cu,$(wildcard $(srcdir)/programs/*/*.cu)) \
	  $(srcdir)/programs/labs/*/kernels.cu; do \
	  $(NVCC) -ptx -lineinfo -arch=sm_75 "$$source" -o "$${source%.cu}.ptx" && \
	  $(SED) -i -E '/^[[:space:]]*\.file/s|"[^"]*/|"|' "$${source%.cu}.ptx" || exit; \
	done
examples-data:
	$(PYTHON) $(srcdir)/programs/references.py $(srcdir)/programs

bench_kernels = saxpy sgemm reduce mandelbrot nbody histogram
bench_sources = programs/bench/bench.c programs/bench/bench.h programs/bench/constants.h
EXTRA_DIST += programs/bench/run.py programs/bench/check.py programs/bench/programs.py $(foreach kind,cu cl ptx,$(bench_kernels:%=programs/bench/%.$(kind)))

check_PROGRAMS += programs/bench/simtlab_host
programs_bench_simtlab_host_SOURCES = programs/bench/simtlab_host.c $(bench_sources)
programs_bench_simtlab_host_LDADD = libsimtlab.la -lm
programs_bench_simtlab_host_LDFLAGS = -no-install

# Only `make bench` needs OpenCL: ocl-icd-opencl-dev, pocl-opencl-icd and oclgrind on Debian.
EXTRA_PROGRAMS += programs/bench/cl_host
CLEANFILES += programs/bench/cl_host$(EXEEXT)
programs_bench_cl_host_SOURCES = programs/bench/cl_host.c $(bench_sources)
programs_bench_cl_host_LDADD = -lOpenCL -lm

bench: simtlab$(EXEEXT) programs/bench/simtlab_host$(EXEEXT) programs/bench/cl_host$(EXEEXT)
	$(PYTHON) -B $(srcdir)/programs/bench/run.py .

bench-check: simtlab$(EXEEXT) programs/bench/cl_host$(EXEEXT)
	$(PYTHON) -B $(srcdir)/programs/bench/check.py .

.PHONY: examples-ptx examples-data bench bench-check
