EXTRA_DIST += quickstart scripts/install-packages

# clang-tidy on every C file in git, or on TIDY_FILES, with the flags that any of them may need.
TIDY_FILES = $$(git ls-files '*.c')
# The analyser's budget for one function. Its own default, 225000, takes four times as long.
TIDY_NODES = 20000
tidy:
	@cd $(srcdir) && printf '%s\n' $(TIDY_FILES) | xargs -P "$$(nproc)" -I FILE clang-tidy --quiet FILE -- \
	  -std=c11 -I. $(DEFS) $(AM_CPPFLAGS) $(SDL_CFLAGS) $(LLVM_CPPFLAGS) -DVECTOR_BACKEND=portable \
	  -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES)
.PHONY: tidy
