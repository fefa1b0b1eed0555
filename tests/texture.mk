E2E_TESTS += tests/e2e/test_textures.py
EXTRA_DIST += tests/texture

check_PROGRAMS += tests/texture/calls
tests_texture_calls_LDADD = frontend/cuda/libcudart.so.13 frontend/cuda/.libs/libcuda.so.1
tests_texture_calls_DEPENDENCIES = frontend/cuda/libcudart.so.13
