// The kernels that stream through DRAM. Each is written from its benchmark's description; see docs/published.md.

#define KERNEL extern "C" __global__ void

__device__ int thread_number()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

KERNEL stream_copy(double *to, const double *from)
{
    to[thread_number()] = from[thread_number()];
}

KERNEL stream_triad(double *to, const double *added, const double *scaled)
{
    int i = thread_number();
    to[i] = added[i] + 3 * scaled[i];
}

// A vector of more than four floats takes several 16-byte loads.
template <int WIDTH> struct alignas(WIDTH < 4 ? 4 * WIDTH : 16) floats {
    float at[WIDTH];
};

template <int WIDTH>
__device__ void add_vectors(float *sums, const floats<WIDTH> *vectors, int group_step, int read_step)
{
    floats<WIDTH> sum = {};
#pragma unroll
    for (int read = 0; read < 16; read++) {
        floats<WIDTH> vector = vectors[(int)(blockIdx.x * group_step + threadIdx.x) + read * read_step];
        for (int i = 0; i < WIDTH; i++)
            sum.at[i] += vector.at[i];
    }
    for (int i = 1; i < WIDTH; i++)
        sum.at[0] += sum.at[i];
    sums[thread_number()] = sum.at[0];
}

#define ADD_VECTORS(WIDTH)                                                                              \
    KERNEL add_vectors_##WIDTH(float *sums, const floats<WIDTH> *vectors, int group_step, int read_step) \
    {                                                                                                   \
        add_vectors(sums, vectors, group_step, read_step);                                              \
    }
ADD_VECTORS(1) ADD_VECTORS(2) ADD_VECTORS(4) ADD_VECTORS(8) ADD_VECTORS(16)

template <typename T, int SQUARINGS> __device__ void mix(T *elements, T addend)
{
    enum { BLOCK = 256, LOADS = 8, PASSES = 4 };
    for (int pass = 0; pass < PASSES; pass++) {
        T *mine = elements + (int)((pass * gridDim.x + blockIdx.x) * BLOCK * LOADS + threadIdx.x);
        T held[LOADS], folded = 0;
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            held[i] = mine[i * BLOCK];
#pragma unroll
            for (int n = 0; n < SQUARINGS; n++)
                held[i] = held[i] * held[i] + addend;
        }
        for (int i = 0; i < LOADS; i += 2)
            folded += held[i] * held[i + 1];
        if (folded == -1) // never, but the compiler cannot know
            *mine = folded;
    }
}

#define MIX(NAME, T, N)                          \
    KERNEL mix_##NAME##_##N(T *elements, T addend) \
    {                                            \
        mix<T, N>(elements, addend);             \
    }
#define MIXES(NAME, T) \
    MIX(NAME, T, 0) MIX(NAME, T, 8) MIX(NAME, T, 16) MIX(NAME, T, 32) MIX(NAME, T, 64) MIX(NAME, T, 128)
MIXES(f32, float) MIXES(f64, double) MIXES(s32, int)

enum { TILE = 32, TILE_ROWS = 8 };

__device__ int tile_element(int row)
{
    return (blockIdx.y * TILE + threadIdx.y + row) * gridDim.x * TILE + blockIdx.x * TILE + threadIdx.x;
}

KERNEL tile_copy_direct(float *to, const float *from)
{
    for (int row = 0; row < TILE; row += TILE_ROWS)
        to[tile_element(row)] = from[tile_element(row)];
}

KERNEL tile_copy_shared(float *to, const float *from)
{
    __shared__ float tile[TILE][TILE];
    for (int row = 0; row < TILE; row += TILE_ROWS)
        tile[threadIdx.y + row][threadIdx.x] = from[tile_element(row)];
    __syncthreads();
    for (int row = 0; row < TILE; row += TILE_ROWS)
        to[tile_element(row)] = tile[threadIdx.y + row][threadIdx.x];
}

template <bool THROUGH_TEXTURE_CACHE> __device__ void read_wide(float *sums, const float4 *vectors, int trips)
{
    float sum = 0;
    for (int trip = 0; trip < trips; trip++) {
        const float4 *mine = &vectors[trip * (int)(gridDim.x * blockDim.x) + thread_number()];
        float4 vector = THROUGH_TEXTURE_CACHE ? __ldg(mine) : *mine;
        sum += vector.x + vector.y + vector.z + vector.w;
    }
    sums[thread_number()] = sum;
}

KERNEL read_wide_plain(float *sums, const float4 *vectors, int trips)
{
    read_wide<false>(sums, vectors, trips);
}

KERNEL read_wide_texture(float *sums, const float4 *vectors, int trips)
{
    read_wide<true>(sums, vectors, trips);
}

// One step of a D3Q19 lattice with single-relaxation collisions, in place: a cell reads 19 populations and its flag,
// and writes the 19 back. Of each pair of opposite directions, one is kept in the cell and one in its neighbour.
// Populations are stored less their weights, so zeroed memory is a fluid at rest.
KERNEL lattice_step(float *populations, const unsigned char *is_solid, float relaxation)
{
    enum { SIDE = 256, CELLS = SIDE * SIDE * SIDE, PAIRS = 9 };
    constexpr int toward[PAIRS][3] = {{1, 0, 0}, {0, 1, 0},  {0, 0, 1},  {1, 1, 0}, {1, 0, 1},
                                      {0, 1, 1}, {1, -1, 0}, {1, 0, -1}, {0, 1, -1}};
    unsigned cell = thread_number(), at[3] = {cell % SIDE, cell / SIDE % SIDE, cell / SIDE / SIDE};
    if (is_solid[cell])
        return;
    float *here[PAIRS], *there[PAIRS], forth[PAIRS], back[PAIRS];
    float rest = populations[cell], density = 1 + rest, velocity[3] = {};
#pragma unroll
    for (int p = 0; p < PAIRS; p++) {
        unsigned neighbour = 0;
        for (int axis = 2; axis >= 0; axis--)
            neighbour = neighbour * SIDE + (at[axis] + toward[p][axis]) % SIDE;
        forth[p] = *(here[p] = populations + (size_t)(2 * p + 1) * CELLS + cell);
        back[p] = *(there[p] = populations + (size_t)(2 * p + 2) * CELLS + neighbour);
        density += forth[p] + back[p];
        for (int axis = 0; axis < 3; axis++)
            if (toward[p][axis])
                velocity[axis] += toward[p][axis] * (forth[p] - back[p]);
    }
    float even_part = 1;
    for (int axis = 0; axis < 3; axis++) {
        velocity[axis] /= density;
        even_part -= 1.5f * velocity[axis] * velocity[axis];
    }
    populations[cell] = rest + relaxation * ((density * even_part - 1) / 3 - rest);
#pragma unroll
    for (int p = 0; p < PAIRS; p++) {
        float weight = p < 3 ? 1.0f / 18 : 1.0f / 36, along = 0;
        for (int axis = 0; axis < 3; axis++)
            if (toward[p][axis])
                along += toward[p][axis] * velocity[axis];
        float even = weight * (density * (even_part + 4.5f * along * along) - 1), odd = 3 * weight * density * along;
        *there[p] = forth[p] + relaxation * (even + odd - forth[p]);
        *here[p] = back[p] + relaxation * (even - odd - back[p]);
    }
}
