# `make accuracy-published` needs nvcc and gnuplot, and rewrites the tables and the plot of docs/published.md.
EXTRA_DIST += programs/published
published_kernels = $(patsubst %,accuracy-runs/published/%.ptx,onchip streaming walks)
COMPARE_PUBLISHED = $(PYTHON) -B $(srcdir)/programs/published/compare.py simtlab$(EXEEXT) accuracy-runs/published \
	$(srcdir)/docs/published.md

accuracy: accuracy-published
accuracy-published: simtlab$(EXEEXT) $(published_kernels)
	$(COMPARE_PUBLISHED)
accuracy-convergence: simtlab$(EXEEXT) $(published_kernels)
	$(COMPARE_PUBLISHED) --convergence
accuracy-runs/published/%.ptx: $(srcdir)/programs/published/%.cu
	$(MKDIR_P) $(@D) && $(NVCC) -ptx -arch=sm_75 $< -o $@

.PHONY: accuracy-published accuracy-convergence
