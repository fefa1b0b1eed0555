E2E_TESTS += tests/e2e/test_contraction.py tests/e2e/test_instructions.py
