# What bad input, a full disk and large jobs do. docs/limits.md and docs/fuzzing.md describe the targets.
E2E_TESTS += tests/e2e/test_limits.py tests/e2e/test_outputs.py tests/e2e/test_variations.py
EXTRA_DIST += tests/fuzz/every-unit.ptx tests/fuzz/findings tests/fuzz/fuzz.py tests/fuzz/seeds.py

if HAVE_ZSTD
E2E_TESTS += tests/e2e/test_fuzz.py
fuzz_targets = tests/fuzz/targets.c tests/fuzz/targets.h tests/fuzz/fatbin.c tests/fuzz/npy.c tests/fuzz/ptx.c \
	tests/fuzz/recording.c tests/fuzz/trace.c tests/fuzz/yaml.c
check_PROGRAMS += tests/fuzz/replay
tests_fuzz_replay_SOURCES = tests/fuzz/replay.c $(fuzz_targets)
tests_fuzz_replay_LDADD = liblaunch.la libgpu.la libfrontend.la libsim.la

EXTRA_PROGRAMS += tests/fuzz/fuzzer
tests_fuzz_fuzzer_SOURCES = tests/fuzz/fuzzer.c tests/fuzz/mutators.h tests/fuzz/packed_mutators.c \
	tests/fuzz/text_mutator.c $(fuzz_targets)
tests_fuzz_fuzzer_LDADD = $(tests_fuzz_replay_LDADD)
tests_fuzz_fuzzer_LDFLAGS = -fsanitize=fuzzer
endif

FUZZ_SECONDS = 600
FUZZ_TARGETS =
# Clang alone counts a null pointer plus 0 as an overflow, and that is how the end of an empty list is found.
fuzz_flags = -O1 -gline-tables-only -DSIMTLAB_FUZZING -fsanitize=fuzzer-no-link,address,undefined \
	-fno-sanitize=pointer-overflow -fno-sanitize-recover=all

fuzz: simtlab$(EXEEXT)
	$(MKDIR_P) fuzzing
	cd fuzzing && { test -f Makefile || $(abs_srcdir)/configure --quiet --with-zstd --with-lz4 CC='$(CLANG)' \
	  CFLAGS='$(fuzz_flags)'; } && $(MAKE) $(AM_MAKEFLAGS) tests/fuzz/fuzzer$(EXEEXT)
	$(AM_TESTS_ENVIRONMENT) $(PYTHON) -B $(srcdir)/tests/fuzz/fuzz.py fuzzing/tests/fuzz/fuzzer$(EXEEXT) fuzzing/runs \
	  $(FUZZ_SECONDS) $(FUZZ_TARGETS)

check-limits: all
	$(AM_TESTS_ENVIRONMENT) $(PYTHON) -B $(srcdir)/tests/e2e/slow_limits.py

distclean-local: distclean-fuzzing
distclean-fuzzing:
	rm -rf fuzzing
.PHONY: fuzz check-limits distclean-fuzzing
