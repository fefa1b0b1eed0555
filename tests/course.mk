E2E_TESTS += tests/e2e/test_plugins.py
EXTRA_DIST += tests/plugins programs/plugins/.clang-tidy
