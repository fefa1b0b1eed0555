// Three ways to transpose an n x n matrix, n a multiple of TILE. A block of TILE x ROWS threads moves one tile.
constexpr int TILE = 32, ROWS = 8;

// Neighbouring threads read neighbouring words, but write words that lie a whole row apart.
extern "C" __global__ void transpose_naive(int n, const float *in, float *out)
{
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    for (int j = 0; j < TILE; j += ROWS)
        out[x * n + y + j] = in[(y + j) * n + x];
}

template <int WIDTH> __device__ void through_shared_memory(int n, const float *in, float *out)
{
    __shared__ float tile[TILE][WIDTH];
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    for (int j = 0; j < TILE; j += ROWS)
        tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * n + x];
    __syncthreads();
    x = blockIdx.y * TILE + threadIdx.x;
    y = blockIdx.x * TILE + threadIdx.y;
    for (int j = 0; j < TILE; j += ROWS)
        out[(y + j) * n + x] = tile[threadIdx.x][threadIdx.y + j];
}

// Global reads and writes both run along rows, but a column of the tile lies in a single bank.
extern "C" __global__ void transpose_tiled(int n, const float *in, float *out)
{
    through_shared_memory<TILE>(n, in, out);
}

// One spare word in each row of the tile spreads a column over all the banks.
extern "C" __global__ void transpose_padded(int n, const float *in, float *out)
{
    through_shared_memory<TILE + 1>(n, in, out);
}
