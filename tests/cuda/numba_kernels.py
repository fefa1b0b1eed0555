"""numba-cuda kernels, checked against NumPy."""

import numpy as np
from numba import cuda, float32

TILE = 16


@cuda.jit
def multiply(a, b, product):
    a_tile, b_tile = cuda.shared.array((TILE, TILE), float32), cuda.shared.array((TILE, TILE), float32)
    column, row = cuda.grid(2)
    x, y, total = cuda.threadIdx.x, cuda.threadIdx.y, float32(0)
    for start in range(0, a.shape[1], TILE):
        a_tile[y, x], b_tile[y, x] = a[row, start + x], b[start + y, column]
        cuda.syncthreads()
        for k in range(TILE):
            total += a_tile[y, k] * b_tile[k, x]
        cuda.syncthreads()
    product[row, column] = total


@cuda.jit
def count(values, bins):
    i = cuda.grid(1)
    if i < values.size:
        cuda.atomic.add(bins, values[i], 1)


random = np.random.default_rng(1)
a, b = random.random((2, 64, 64), np.float32)
stream, start, end = cuda.stream(), cuda.event(), cuda.event()
product = cuda.device_array_like(a, stream)
start.record(stream)
multiply[(4, 4), (TILE, TILE), stream](cuda.to_device(a, stream), cuda.to_device(b, stream), product)
end.record(stream)
end.synchronize()
np.testing.assert_allclose(product.copy_to_host(), a @ b, rtol=1e-5)
assert start.elapsed_time(end) > 0

values, bins = random.integers(0, 10, 1000), cuda.managed_array(10, np.int32)
bins[:] = 0
count[4, 256](cuda.to_device(values), bins)
cuda.synchronize()
np.testing.assert_array_equal(bins, np.bincount(values))
print("right")
