simtlab_SOURCES += frontend/calibrate/benchmarks.c frontend/calibrate/benchmarks.h frontend/calibrate/command.c \
	frontend/calibrate/fit.c frontend/calibrate/fit.h frontend/calibrate/measurements.c \
	frontend/calibrate/measurements.h frontend/calibrate/methods.c frontend/calibrate/properties.def \
	frontend/calibrate/rig.c frontend/calibrate/rig.h frontend/calibrate/rules.c
nodist_simtlab_SOURCES = frontend/calibrate/kernels_text.c
simtlab_LDADD += libgpu.la -lm
EXTRA_DIST += programs/microbenchmarks
CLEANFILES += frontend/calibrate/kernels_text.c

# The PTX is committed and compiled in, so that the machine with the GPU needs nothing but the command.
microbenchmark_ptx = $(wildcard $(srcdir)/programs/microbenchmarks/*.ptx)
frontend/calibrate/kernels_text.c: $(microbenchmark_ptx)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && for file in $(microbenchmark_ptx); do \
	  echo "const unsigned char $$(basename $$file .ptx)_ptx[] ="; \
	  sed -E '/^\.(version|target|address_size)/d; s/["\\]/\\&/g; s/.*/"&\\n"/' $$file; echo ';'; \
	done >$@.tmp && mv $@.tmp $@

# Needs nvcc. Record the H100 again afterwards.
microbenchmarks-ptx:
	for source in $(srcdir)/programs/microbenchmarks/*.cu; do \
	  arch=$$(sed -n "s/^GROUP($$(basename $$source .cu),.*least_capability = \([0-9]*\).*/\1/p" $${source%/*}/list.def); \
	  $(NVCC) -ptx -arch=sm_$${arch:-75} "$$source" -o "$${source%.cu}.ptx" && \
	  $(SED) -i -E '/^[[:space:]]*(\/\/.*)?$$/d; /used_bytes_mask/d; s/[[:space:]]+/ /g' "$${source%.cu}.ptx" || exit; \
	done

h100-config: simtlab$(EXEEXT)
	$(MKDIR_P) calibration-runs
	./simtlab calibrate --from $(srcdir)/programs/microbenchmarks/h100.json -o calibration-runs/fitted.yaml
	{ $(SED) '/^# What the device says/,$$d' $(srcdir)/configs/h100.yaml; \
	  $(SED) -n '/^# What the device says/,/^# Not measured/p' calibration-runs/fitted.yaml | $(SED) '$$d'; \
	  $(SED) -n '/^# Not measured/,$$p' $(srcdir)/configs/h100.yaml; } >calibration-runs/whole.yaml
	cp calibration-runs/whole.yaml $(srcdir)/configs/h100.yaml

# Runs the microbenchmarks in the simulator, and rewrites the tables of docs/calibrate.md. Groups can run side by side.
calibration: $(patsubst %.ptx,calibration-runs/%.json,$(notdir $(microbenchmark_ptx)))
	$(PYTHON) -B $(srcdir)/programs/microbenchmarks/tables.py calibration-runs $(srcdir)/docs/calibrate.md
calibration-runs/%.json: all
	$(MKDIR_P) calibration-runs
	./simtlab run --quiet --config h100 -- ./simtlab calibrate --quiet --repeats 1 --only $* -o $(@:.json=.yaml)

check-calibrate: all
	$(AM_TESTS_ENVIRONMENT) SIMTLAB_CALIBRATE_ALL=1 $(PYTHON) -B $(srcdir)/tests/e2e/test_calibrate.py

.PHONY: microbenchmarks-ptx h100-config calibration check-calibrate
