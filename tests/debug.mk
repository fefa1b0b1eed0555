if HAVE_DEBUGGER
E2E_TESTS += tests/e2e/test_debug.py
endif

# Remakes the committed PTX; needs nvcc and clang. DWARF names the folder that the compiler ran in, hence a neutral one.
debug-ptx:
	folder=$$(mktemp -d) && cp $(srcdir)/docs/debug/sum.cu $(srcdir)/tests/data/debug/kernels.cu $$folder && \
	(cd $$folder && $(NVCC) -ptx -arch=sm_75 -G sum.cu && $(NVCC) -ptx -arch=sm_75 -G kernels.cu -o nvcc.ptx && \
	  $(NVCC) -ptx -arch=sm_75 -lineinfo kernels.cu -o lineinfo.ptx && \
	  $(CLANG) -x cuda -nocudainc -nocudalib --cuda-path=/nonexistent --cuda-gpu-arch=sm_75 --cuda-device-only \
	    -O0 -g -S kernels.cu -o clang.ptx && \
	  $(SED) -i -E '/^\s*\.file/s|"[^"]*/|"|; s|\s*//.*||; /^\s*$$/d' *.ptx) && \
	mv $$folder/sum.ptx $(srcdir)/docs/debug && mv $$folder/*.ptx $(srcdir)/tests/data/debug && rm -r $$folder

.PHONY: debug-ptx
