# `make accuracy` needs nvcc and gnuplot, and rewrites the figures of docs/accuracy.md. With -j, programs run side by side.
# A set is a folder with programs and their h100.csv.
EXTRA_DIST += programs/accuracy
accuracy_sets = $(dir $(wildcard $(srcdir)/programs/accuracy/*/h100.csv))
accuracy_programs = $(patsubst $(srcdir)/programs/accuracy/%.cu,%,$(wildcard $(accuracy_sets:%=%*.cu)))
ACCURACY_NVCC = $(NVCC) -O3 -lineinfo -cudart shared -gencode 'arch=compute_90,code=[sm_90,compute_90]'

accuracy: accuracy-h100
accuracy-h100: $(accuracy_programs:%=accuracy-runs/%.json)
	$(PYTHON) -B $(srcdir)/programs/accuracy/tables.py accuracy-runs $(srcdir)/docs
accuracy-runs/%.bin: $(srcdir)/programs/accuracy/%.cu
	$(MKDIR_P) $(@D) && $(ACCURACY_NVCC) $< -o $@
accuracy-runs/%.json: accuracy-runs/%.bin all
	./simtlab run --quiet --config h100 --cold-caches --stats $@ -- $< >/dev/null

.PRECIOUS: accuracy-runs/%.bin
.PHONY: accuracy accuracy-h100
