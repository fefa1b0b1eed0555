#include "constants.h"

__global__ void nbody(int n, const float4 *body, float4 *accel)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i >= n)
        return;
    float4 self = body[i];
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
        float4 other = body[j];
        float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
        float inv = rsqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
        float pull = other.w * inv * inv * inv;
        ax += dx * pull;
        ay += dy * pull;
        az += dz * pull;
    }
    accel[i] = make_float4(ax, ay, az, 0);
}
