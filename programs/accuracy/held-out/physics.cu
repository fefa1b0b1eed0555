// Plasmas, magnets and gases.
#include "../workloads/common.h"

constexpr int SIDE = 64; // of the periodic mesh

__device__ int mesh_point(float4 p, int corner, float *weight) {
  int x = p.x, y = p.y, z = p.z, i = corner & 1, j = corner >> 1 & 1, k = corner >> 2;
  *weight = (i ? p.x - x : 1 + x - p.x) * (j ? p.y - y : 1 + y - p.y) * (k ? p.z - z : 1 + z - p.z);
  return (((z + k) & (SIDE - 1)) * SIDE + ((y + j) & (SIDE - 1))) * SIDE + ((x + i) & (SIDE - 1));
}

__device__ float3 add_cross(float3 to, float3 a, float3 b) {
  return {to.x + a.y * b.z - a.z * b.y, to.y + a.z * b.x - a.x * b.z, to.z + a.x * b.y - a.y * b.x};
}

// Boris's step, in an electric field from the mesh and a uniform magnetic one.
__global__ void push_particles(float4 *places, float4 *speeds, const float4 *field, float3 turn, float dt) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 p = places[i], v = speeds[i];
  float3 kick = {0, 0, 0};
  for (int corner = 0; corner < 8; corner++) {
    float weight;
    float4 e = field[mesh_point(p, corner, &weight)];
    kick = {kick.x + weight * e.x, kick.y + weight * e.y, kick.z + weight * e.z};
  }
  float s = 2 / (1 + turn.x * turn.x + turn.y * turn.y + turn.z * turn.z);
  float3 u = {v.x + kick.x, v.y + kick.y, v.z + kick.z};
  u = add_cross(u, add_cross(u, u, turn), {s * turn.x, s * turn.y, s * turn.z});
  v = {u.x + kick.x, u.y + kick.y, u.z + kick.z, v.w};
  speeds[i] = v;
  places[i] = {p.x + dt * v.x, p.y + dt * v.y, p.z + dt * v.z, p.w};
}

// In fixed point, so that the order of the sums does not matter.
__global__ void deposit_charge(const float4 *places, unsigned long long *density) {
  float4 p = places[blockIdx.x * blockDim.x + threadIdx.x];
  for (int corner = 0; corner < 8; corner++) {
    float weight;
    int at = mesh_point(p, corner, &weight);
    atomicAdd(&density[at], (unsigned long long)llrintf(p.w * weight * 0x1p24f));
  }
}

// A Metropolis sweep over one colour of the Ising model's checkerboard.
__global__ void flip_spins(int8_t *own, const int8_t *other, const float *chances, int rows, int columns, float beta) {
  int at = blockIdx.x * blockDim.x + threadIdx.x, y = at / columns, x = at % columns;
  int up = y ? y - 1 : rows - 1, down = y + 1 < rows ? y + 1 : 0;
  int beside = y % 2 ? (x + 1 < columns ? x + 1 : 0) : (x ? x - 1 : columns - 1);
  int around = other[up * columns + x] + other[at] + other[down * columns + x] + other[y * columns + beside];
  int8_t spin = own[at];
  if (chances[at] < expf(-2 * beta * around * spin)) own[at] = -spin;
}

struct Gas {
  double state[4], flux_x[4], flux_y[4], fastest;
};

__device__ Gas gas_in(const double *states, int cells, int cell) {
  double mass = states[cell], px = states[cells + cell], py = states[2 * cells + cell],
         energy = states[3 * cells + cell];
  double u = px / mass, v = py / mass, pressure = 0.4 * (energy - 0.5 * (px * u + py * v));
  return {{mass, px, py, energy},
          {px, px * u + pressure, py * u, (energy + pressure) * u},
          {py, px * v, py * v + pressure, (energy + pressure) * v},
          sqrt(u * u + v * v) + sqrt(1.4 * pressure / mass)};
}

// Rusanov's flux through the sides of an unstructured mesh of triangles.
__global__ void euler_fluxes(const double *states, const int *neighbours, const double2 *normals, double *out,
                             int cells) {
  int cell = blockIdx.x * blockDim.x + threadIdx.x;
  Gas a = gas_in(states, cells, cell);
  double total[4] = {};
  for (int side = 0; side < 3; side++) {
    int next = neighbours[side * cells + cell];
    if (next < 0) continue;
    Gas b = gas_in(states, cells, next);
    double2 n = normals[side * cells + cell];
    for (int k = 0; k < 4; k++)
      total[k] += n.x * (a.flux_x[k] + b.flux_x[k]) + n.y * (a.flux_y[k] + b.flux_y[k]) -
                  fmax(a.fastest, b.fastest) * (b.state[k] - a.state[k]);
  }
  for (int k = 0; k < 4; k++) out[k * cells + cell] = 0.5 * total[k];
}

int main() {
  Rng rng(101);
  const int particles = 1 << 19, points = SIDE * SIDE * SIDE, rows = 1024, columns = 1280, cells = 3 << 16;
  float *places = to_device(random_reals(rng, 4 * particles, 1, SIDE - 1));
  float *speeds = to_device(random_reals(rng, 4 * particles, -1, 1));
  float *field = to_device(random_reals(rng, 4 * points, -0.1f, 0.1f));
  auto *density = device_array<unsigned long long>(points, 0);
  push_particles<<<particles / 256, 256>>>((float4 *)places, (float4 *)speeds, (float4 *)field, {0.02f, 0.01f, 0.1f},
                                           0.1f);
  deposit_charge<<<particles / 2 / 256, 256>>>((float4 *)places, density);
  report("physics", "places", places, 4 * particles);
  report("physics", "density", density, points);

  std::vector<int8_t> lattice(2 * rows * columns);
  for (int8_t &spin : lattice) spin = rng.below(2) ? 1 : -1;
  int8_t *spins = to_device(lattice);
  float *chances = to_device(random_reals(rng, rows * columns, 0, 1));
  flip_spins<<<rows * columns / 128, 128>>>(spins, spins + rows * columns, chances, rows, columns, 0.44f);
  report("physics", "spins", spins, rows * columns);

  std::vector<double> states = random_reals<double>(rng, 4 * cells, 0.5f, 1);
  for (int cell = 0; cell < cells; cell++) states[3 * cells + cell] += 3;
  std::vector<int> neighbours(3 * cells);
  for (int i = 0; i < 3 * cells; i++)
    neighbours[i] = rng.below(50) ? (i + cells - 200 + int(rng.below(400))) % cells : -1;
  double *normals = to_device(random_reals<double>(rng, 6 * cells, -1, 1)), *fluxes = device_array<double>(4 * cells);
  euler_fluxes<<<cells / 192, 192>>>(to_device(states), to_device(neighbours), (double2 *)normals, fluxes, cells);
  report("physics", "fluxes", fluxes, 4 * cells);
}
