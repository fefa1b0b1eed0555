lab_files = README.md study.yaml
kernel_lab_files = $(lab_files) start.cu solution.cu
plugin_lab_files = $(lab_files) start.c solution.c chip.yaml kernels.cu kernels.ptx
nobase_dist_pkgdata_DATA += programs/labs/README.md programs/labs/check.py \
	$(addprefix programs/labs/1-divergence/,$(kernel_lab_files) launch.yaml data.npy) \
	$(addprefix programs/labs/2-coalescing/,$(kernel_lab_files) launch.yaml y.npy) \
	$(addprefix programs/labs/3-bank-conflicts/,$(kernel_lab_files) launch.yaml totals.npy) \
	$(addprefix programs/labs/4-occupancy/,$(kernel_lab_files) launch.yaml out.npy) \
	$(addprefix programs/labs/5-reduction/,$(kernel_lab_files) chip.yaml total.npy) \
	$(patsubst %,programs/labs/5-reduction/rung%.yaml,1 2 3 4 5) \
	$(addprefix programs/labs/6-three-chips/,$(kernel_lab_files) launch.yaml out.npy) \
	$(addprefix programs/labs/7-scheduler/,$(plugin_lab_files) rows.yaml stream.yaml) \
	$(addprefix programs/labs/8-cache-policy/,$(plugin_lab_files) loop.yaml phases.yaml) \
	$(addprefix programs/training/,README.md train.cu h100.rec h100.txt)
EXTRA_DIST += programs/labs/.clang-tidy
