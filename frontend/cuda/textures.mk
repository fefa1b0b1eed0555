# Arrays, textures and surfaces, in the driver and the runtimes.
cuda_headers += frontend/cuda/include/cuda_textures.h frontend/cuda/include/cuda_runtime_textures.h
ordered_driver_sources += frontend/cuda/driver/ordered/array_copies.c
frontend_cuda_libcuda_la_SOURCES += frontend/cuda/driver/arrays.c frontend/cuda/driver/arrays.h \
	frontend/cuda/driver/textures.c
ordered_runtime_sources += frontend/cuda/runtime/ordered/array_copies.c
runtime_sources += frontend/cuda/runtime/arrays.c frontend/cuda/runtime/arrays.h frontend/cuda/runtime/textures.c
