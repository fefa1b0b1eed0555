E2E_TESTS += tests/e2e/test_tensor.py

# Forty times the inputs of test_tensor.py; about half a minute.
check-tensor-long: all
	./simtlab run --quiet --functional -- $(PYTHON) -B $(srcdir)/tests/hardware/tensor/record.py forms-long | \
		diff $(srcdir)/tests/hardware/tensor/h100-forms-long.txt -
.PHONY: check-tensor-long
