// Options, bonds and trading rules.
#include "../workloads/common.h"

constexpr int STEPS = 255;

// An American put for each block, rolled back through a binomial tree.
__global__ void binomial_puts(const float *spots, const float *strikes, float *prices, float rise, float odds,
                              float discount) {
  __shared__ float values[2][STEPS + 1];
  int node = threadIdx.x;
  float strike = strikes[blockIdx.x], spot = spots[blockIdx.x] * powf(rise, 2 * node - STEPS);
  values[STEPS % 2][node] = fmaxf(strike - spot, 0);
  for (int step = STEPS - 1; step >= 0; step--) {
    __syncthreads();
    spot *= rise;
    if (node <= step) {
      const float *later = values[(step + 1) % 2];
      values[step % 2][node] = fmaxf(discount * (odds * later[node + 1] + (1 - odds) * later[node]), strike - spot);
    }
  }
  if (node == 0) prices[blockIdx.x] = values[0][0];
}

// Newton's method for the yield to maturity.
__global__ void bond_yields(const double *prices, const double *coupons, const int *payments, double *yields) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, last = payments[i];
  double yield = 0.02, coupon = coupons[i];
  for (int round = 0; round < 30; round++) {
    double factor = 1 / (1 + yield), discount = 1, value = 0, slope = 0;
    for (int k = 1; k <= last; k++) {
      discount *= factor;
      double cash = (k == last ? 100 + coupon : coupon) * discount;
      value += cash;
      slope -= k * cash * factor;
    }
    double change = (value - prices[i]) / slope;
    yield -= change;
    if (fabs(change) < 1e-10) break;
  }
  yields[i] = 2 * yield;
}

// The worst drawdown of a rule that holds an asset while its fast average is above its slow one.
__global__ void backtest(const float *returns, int assets, int days, float *drawdowns) {
  int asset = blockIdx.x * blockDim.x + threadIdx.x;
  float price = 1, fast = 1, slow = 1, wealth = 1, peak = 1, worst = 0;
  for (int day = 0; day < days; day++) {
    float growth = 1 + returns[day * assets + asset];
    if (fast > slow) wealth *= growth;
    price *= growth;
    fast += 0.2f * (price - fast);
    slow += 0.04f * (price - slow);
    peak = fmaxf(peak, wealth);
    worst = fmaxf(worst, 1 - wealth / peak);
  }
  drawdowns[asset] = worst;
}

int main() {
  Rng rng(102);
  const int options = 128, bonds = 24576, assets = 12288, days = 252;
  float *terms = to_device(random_reals(rng, 2 * options, 80, 120)), *prices = device_array<float>(options);
  binomial_puts<<<options, STEPS + 1>>>(terms, terms + options, prices, 1.019f, 0.4995f, 0.9998f);
  report("finance", "prices", prices, options);

  double *quotes = to_device(random_reals<double>(rng, bonds, 85, 110));
  double *coupons = to_device(random_reals<double>(rng, bonds, 1, 4)), *yields = device_array<double>(bonds);
  bond_yields<<<bonds / 128, 128>>>(quotes, coupons, to_device(random_ints(rng, bonds, 4, 60)), yields);
  report("finance", "yields", yields, bonds);

  float *returns = to_device(random_reals(rng, assets * days, -0.03f, 0.03f)), *drawdowns = device_array<float>(assets);
  backtest<<<assets / 64, 64>>>(returns, assets, days, drawdowns);
  report("finance", "drawdowns", drawdowns, assets);
}
