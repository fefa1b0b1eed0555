E2E_TESTS += tests/e2e/test_profile.py tests/e2e/test_profile_page.py
