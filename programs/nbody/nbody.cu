// The pull of every body on every other. A body is x, y, z and mass; n is a multiple of BLOCK.
// Each body that a block loads is used BLOCK times, so arithmetic sets the pace.
constexpr int BLOCK = 64;
constexpr float SOFTENING = 0.01f;

extern "C" __global__ void nbody(int n, float gravity, const float4 *bodies, float4 *accelerations)
{
    __shared__ float4 others[BLOCK];
    int i = blockIdx.x * BLOCK + threadIdx.x;
    float4 self = bodies[i];
    float x = 0, y = 0, z = 0;
    for (int start = 0; start < n; start += BLOCK) {
        others[threadIdx.x] = bodies[start + threadIdx.x];
        __syncthreads();
#pragma unroll 4
        for (int j = 0; j < BLOCK; j++) {
            float4 other = others[j];
            float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
            float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
            float pull = other.w * inverse * inverse * inverse;
            x += dx * pull;
            y += dy * pull;
            z += dz * pull;
        }
        __syncthreads();
    }
    accelerations[i] = make_float4(gravity * x, gravity * y, gravity * z, 0);
}
