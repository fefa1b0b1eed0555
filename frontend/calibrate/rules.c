/* Each rule inverts the timing model for one key. Later rules use the figures that earlier ones have set. */
#include <math.h>

#include "frontend/calibrate/fit.h"
#include "isa/bits.h"
#include "programs/microbenchmarks/arguments.h"

#define KEY(member) ((double)fit->config.member)

/* Of 32 reads, a couple meet a bank's refresh, and the slowest waits for about this share of it. */
#define REFRESH_LEFT 0.63

enum {
    WARP = 32,
    WORD = 4,
    SECTOR = 32,
    LINE = 128,
    QUEUE_HOPS = 3,         /* cycles that a read spends between the stages that have keys */
    IDLE_KERNEL_LENGTH = 8, /* in instructions that wait for each other */
    PRODUCT_WORK = 16 * 8 * 16,
};

/* Hardware is built in powers of two, or three times one. A measured rate falls a little short of it. */
static double whole_units(double rate)
{
    double power = exp2(floor(log2(rate * 1.05))), part = rate * 1.05 / power;
    return power * (part < 1.25 ? 1 : part < 1.75 ? 1.5 : 2);
}

/* A chain's loop adds a fraction of a cycle to each step. */
static double chain(struct fit *fit, const char *name)
{
    return floor(fit_result(fit, name) + 0.25);
}

static double threads_of(const struct fit *fit, const char *name)
{
    const struct benchmark *benchmark = benchmark_find(name);
    return (double)benchmark->threads * fmax((double)benchmark->blocks_per_sm * (double)fit->device->sms, 1);
}

/* Threads' steps in a cycle, over the whole launch. */
static double rate(struct fit *fit, const char *name)
{
    return threads_of(fit, name) / fit_result(fit, name);
}

static double in_cycles(struct fit *fit, const char *name)
{
    return fit_result(fit, name) * KEY(core_mhz) / 1000;
}

static double picoseconds(const struct fit *fit, double cycles)
{
    return round(cycles * 1e4 / KEY(core_mhz)) * 100;
}

/* These keep a NaN, which a comparison or fmax would lose. */
static double is_less(double a, double b)
{
    return isnan(a) || isnan(b) ? NAN : (double)(a < b);
}

static double at_least(double value, double least)
{
    return value < least ? least : value;
}

static double only_if(double condition, double value)
{
    return condition > 0 ? value : NAN;
}

static void fit_reported(struct fit *fit)
{
    const struct measurements *device = fit->device;
    double channels = round((double)device->memory_bus_bits / KEY(dram_bus_bits));
    fit_set(fit, "compute_capability", (double)device->major * 10 + (double)device->minor);
    fit_set(fit, "clock.core", (double)device->core_khz / 1000 / KEY(alu_clock_ratio));
    fit_set(fit, "host.shares_memory", (double)device->integrated);
    fit_set(fit, "sm.count", (double)device->sms);
    fit_set(fit, "sm.max_warps", (double)device->threads_per_sm / KEY(warp_size));
    fit_set(fit, "sm.max_blocks", (double)device->blocks_per_sm);
    fit_set(fit, "block.max_threads", (double)device->threads_per_block);
    fit_set(fit, "block.max_shared", (double)device->shared_per_block);
    fit_set(fit, "registers.count", (double)device->registers_per_sm);
    fit_set(fit, "shared.size", (double)device->shared_per_sm);
    fit_set(fit, "shared.reserved", (double)device->shared_reserved);
    fit_set(fit, "l2.size", (double)device->l2_bytes);
    fit_set(fit, "l2.slices", channels * KEY(l2_slices) / KEY(dram_channels));
    fit_set(fit, "dram.size", (double)(device->memory_bytes >> 20 << 20));
    fit_set(fit, "dram.channels", channels);
    fit_set(fit, "dram.data_rate", (double)device->memory_khz * 2 / 1000);
    fit_set(fit, "dram.ecc", (double)device->ecc);
    /* The driver names the highest clock, which a GPU need not hold. */
    double mhz = 1000 / fit_result(fit, "cycle");
    fit_set(fit, "clock.core", fabs(mhz / KEY(core_mhz) - 1) < 0.01 ? KEY(core_mhz) : mhz);
}

static void fit_unit(struct fit *fit, const char *unit)
{
    char key[REASON_SIZE], name[REASON_SIZE];
    snprintf(key, sizeof key, "units.%s.latency", unit);
    snprintf(name, sizeof name, "%s latency", unit);
    fit_set(fit, key, chain(fit, name));
    snprintf(key, sizeof key, "units.%s.lanes", unit);
    snprintf(name, sizeof name, "%s rate", unit);
    /* One chain a warp cannot fill lanes that take dual issue. */
    double lanes = rate(fit, name), most = KEY(schedulers) * WARP;
    fit_set(fit, key, only_if(!KEY(dual_issue) || lanes < 0.75 * most, whole_units(lanes / KEY(alu_clock_ratio))));
}

static void fit_tensor(struct fit *fit)
{
    double pipes = (double)min_u64(fit->config.pipes[fit->config.units[UNIT_TENSOR].pipe], fit->config.schedulers);
    double whole = pipes * WARP / rate(fit, "f16 product rate"),
           half = pipes * WARP / rate(fit, "short f16 product rate");
    double lanes = exp2(round(log2(pipes * PRODUCT_WORK / 2 / (whole - half) / KEY(alu_clock_ratio))));
    fit_set(fit, "units.tensor.lanes", lanes);
    fit_set(fit, "units.tensor.overhead",
            at_least(pipes * WARP / rate(fit, "f16 product rate") - pipes * PRODUCT_WORK / lanes / KEY(alu_clock_ratio),
                     0));
    fit_set(fit, "units.tensor.latency", floor(fit_result(fit, "f16 product latency")));
}

static void fit_control(struct fit *fit)
{
    double many = fit_result(fit, "barrier of 32 warps"), few = fit_result(fit, "barrier of 8 warps");
    fit_set(fit, "sm.barrier_interval", (many - few) / (32 - 8));
    fit_set(fit, "sm.barrier_latency", floor(fit_result(fit, "barrier of 1 warp") - KEY(barrier_interval)));
    double parted = fit_result(fit, "inner loop for 16 lanes"), whole = fit_result(fit, "inner loop for all lanes");
    fit_set(fit, "sm.divergence_latency", at_least(parted - whole, 0));
    fit_set(fit, "sm.fence_latency", fit_result(fit, "fence latency"));
}

static void fit_shared(struct fit *fit)
{
    fit_set(fit, "shared.latency", chain(fit, "shared latency"));
    fit_set(fit, "shared.conflict_latency",
            (fit_result(fit, "shared latency at stride 32") - KEY(shared_latency)) /
                (WARP * KEY(shared_interleave) / KEY(shared_bank_width) - 1));
    double pairs = fit_result(fit, "shared load 8B by pairs");
    fit_set(fit, "shared.pairs", is_less(pairs, 0.75 * fit_result(fit, "shared load 8B")));
    fit_set(fit, "shared.atomic_passes", 1 / rate(fit, "shared maximum of one word"));
    double counting = fit_result(fit, "shared increment of one word");
    fit_set(fit, "shared.counts", is_less(counting, fit_result(fit, "shared maximum of one word") / 4));
    double one = fit_result(fit, "shared float add latency");
    double round_trip = (fit_result(fit, "shared float add latency, 4 lanes a word") - one) / 3;
    /* A round that is no more than its passes is the hardware's own. */
    fit_set(fit, "shared.swap_latency",
            round_trip * is_less(KEY(shared_latency) + KEY(shared_atomic_passes), round_trip));
    fit_set(fit, "constant.latency", chain(fit, "constant latency"));
    fit_set(fit, "constant.interval", WARP / rate(fit, "constant load of 8 words") / 8);
}

/* Where global loads skip L1, these benchmarks have measured the L2. */
static void fit_l1(struct fit *fit)
{
    double is_used = !fit->config.l1_bypass;
    fit_set(fit, "l1.latency", only_if(is_used, chain(fit, "L1 latency")));
    fit_set(fit, "units.ldst.lanes",
            only_if(is_used, whole_units(rate(fit, "L1 load 4B of 1 element") / KEY(alu_clock_ratio))));
    fit_set(fit, "l1.width", only_if(is_used, whole_units(rate(fit, "L1 load 16B of 1 element") * 16)));
    fit_set(fit, "l1.lookups", only_if(is_used, rate(fit, "L1 load at stride 33")));
    fit_set(fit, "l1.store_allocates",
            only_if(is_used, is_less(fit_result(fit, "read after write"), 3 * KEY(l1_latency))));
    fit_set(fit, "texture.lanes", whole_units(rate(fit, "texture of floats")));
    fit_set(fit, "texture.latency", at_least(fit_result(fit, "texture latency") - KEY(l1_latency), 0));
}

static double bytes_sent_per_cycle(const struct fit *fit)
{
    return KEY(link_width) * KEY(link_sending) / 100;
}

/* Between two of a warp's reads of single sectors. */
static double request_cycles(const struct fit *fit)
{
    return fmax(fmax(KEY(link_header) / bytes_sent_per_cycle(fit), SECTOR / KEY(link_width)), 1 / KEY(l1_lookups));
}

static void fit_interconnect(struct fit *fit)
{
    fit_set(fit, "interconnect.width", whole_units(rate(fit, "L2 load 16B by one SM") * 16));
    fit_set(fit, "interconnect.sending", 100 * whole_units(rate(fit, "L2 store 16B by one SM") * 16) / KEY(link_width));
    fit_set(fit, "interconnect.header",
            whole_units(bytes_sent_per_cycle(fit) / rate(fit, "L2 store scattered by one SM") - SECTOR));
    /* The slowest of 32 lines is nearly the farthest, and waits behind the others. */
    double slowest = fit_result(fit, "L2 latency of 32 lines"), mean = fit_result(fit, "L2 latency");
    fit_set(fit, "interconnect.spread", at_least(2 * (slowest - mean - (WARP - 1) * request_cycles(fit)), 0));
}

static void fit_l2_latency(struct fit *fit)
{
    double indexed = fit_result(fit, "L1 latency with an index"), address = indexed - fit_result(fit, "L1 latency");
    fit_set(fit, "l2.latency",
            fit_result(fit, "L2 latency") - (fit->config.l1_bypass ? 2 * KEY(units[UNIT_MULTIPLY].latency) : address) -
                KEY(l1_latency) - 2 * KEY(link_latency) - KEY(link_spread) / 2 - QUEUE_HOPS);
    /* Atomics leave a line in its own half alone, so half of the reads that follow go far. */
    static const char *const keys[] = {"l2.far_copies", "l2.far_latency"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        double first = fit_result(fit, "L2 latency after other SMs' atomics"), again = fit_result(fit, "L2 latency");
        fit_set(fit, keys[i], is_less(1.1 * again, first) * (i ? 2 * (first - again) : 1));
    }
}

/* What one slice moves in one of its clocks; unknown if the SMs' links could not have carried more. */
static double per_slice_clock(struct fit *fit, const char *name, double bytes_per_step, double bytes_per_link)
{
    double bytes = rate(fit, name) * bytes_per_step;
    return only_if(bytes < 0.85 * KEY(sm_count) * bytes_per_link, bytes * KEY(core_mhz) / KEY(l2_mhz) / KEY(l2_slices));
}

static void fit_l2_rates(struct fit *fit)
{
    fit_set(fit, "l2.width", per_slice_clock(fit, "L2 load 16B by all SMs", 16, KEY(link_width)));
    double sending = bytes_sent_per_cycle(fit);
    double clocks = SECTOR / per_slice_clock(fit, "atomic by all SMs", WORD, sending);
    fit_set(fit, "l2.atomic_clocks", floor(at_least(clocks + 0.05, 1)));
    clocks = SECTOR / per_slice_clock(fit, "atomic by all SMs", WORD, sending);
    fit_set(fit, "l2.write_cost", at_least(100 * (clocks / KEY(l2_atomic_clocks) - 1), 0));
    fit_set(fit, "l2.write_width",
            per_slice_clock(fit, "L2 store 16B by all SMs", 16, sending) * (1 + KEY(l2_write_cost) / 100));
    fit_set(fit, "l2.float_atomic_clocks",
            at_least(KEY(l2_mhz) / KEY(core_mhz) / rate(fit, "atomic on one float by a lane of each SM"), 1));
    double busy_slices = fmin(ceil(8 * LINE / KEY(dram_interleave)), KEY(l2_slices));
    double each = per_slice_clock(fit, "L2 load of the same 8 lines by all SMs", WORD, KEY(link_width)) *
                  KEY(l2_slices) / busy_slices;
    fit_set(fit, "l2.multicast", at_least(each / KEY(l2_width), 1));
}

/* How much of the peak a benchmark that reads words reached, and what it waited beyond an idle chip's latency and the
 * queue at its channel, which the model has. */
static void add_loaded_wait(struct fit *fit, const char *name, double *load, double *wait)
{
    double peak = config_peak_dram_bytes(&fit->config) / 1e6 / KEY(core_mhz), share = rate(fit, name) * WORD / peak;
    double service = KEY(dram_interleave) * KEY(dram_channels) / peak;
    *load += only_if(share < 0.85, share);
    *wait += fit_result(fit, name) - fit_result(fit, "DRAM latency") - service * share / (1 - share);
}

static void fit_dram(struct fit *fit)
{
    double peak = config_peak_dram_bytes(&fit->config) / 1e6 / KEY(core_mhz), load = 0, wait = 0;
    double check_bits = 1 + KEY(dram_ecc) * KEY(dram_ecc_cost) / 100, bytes = rate(fit, "DRAM read") * 16;
    fit_set(fit, "dram.refresh", at_least(100 * (1 - bytes * check_bits / peak), 0));
    double slowest = fit_result(fit, "DRAM latency of 32 lines"), tail = slowest - fit_result(fit, "DRAM latency");
    double distance = (KEY(link_spread) + KEY(l2_far_latency)) / 2 + (WARP - 1) * request_cycles(fit);
    fit_set(fit, "dram.bank_refresh", picoseconds(fit, is_less(1.25 * distance, tail) * tail / REFRESH_LEFT));
    double refreshing = round(KEY(dram_bank_refresh) * KEY(dram_bank_refresh) / DRAM_REFRESH_PERIOD / 200) * 100;
    /* Only the chain's first read in a row has to open it. */
    double reads_per_row = KEY(dram_row) / (FAR_WORDS * WORD), opens = (1 - exp(-reads_per_row)) / reads_per_row;
    double opening = round(opens * (KEY(dram_precharge) + KEY(dram_activate)) / 100) * 100;
    double miss = fit_result(fit, "DRAM latency"), hit = fit_result(fit, "L2 latency");
    fit_set(fit, "dram.latency", picoseconds(fit, miss - hit - KEY(l2_far_latency) / 2) - opening - refreshing);
    double between = KEY(dram_channels) / rate(fit, "DRAM read of scattered words");
    fit_set(fit, "dram.row_interval", picoseconds(fit, between));
    add_loaded_wait(fit, "DRAM read, 4B at a time by 1024 threads", &load, &wait);
    add_loaded_wait(fit, "DRAM read, 4B at a time by 2048 threads", &load, &wait);
    fit_set(fit, "dram.load_latency", picoseconds(fit, at_least(wait / load, 0)));
    double reading = rate(fit, "DRAM read of scattered words");
    fit_set(fit, "l2.partial_fills", is_less(rate(fit, "DRAM write of scattered words"), 0.8 * reading));
}

static void fit_launch(struct fit *fit)
{
    fit_set(fit, "launch.overhead", in_cycles(fit, "launch between events"));
    fit_set(fit, "block.interval", floor(at_least(in_cycles(fit, "blocks of 1 warp") / KEY(sm_count) + 0.02, 1)));
    fit_set(fit, "block.efficiency",
            100 / at_least(in_cycles(fit, "blocks of 1 warp") / KEY(sm_count) / KEY(block_interval), 1));
    fit_set(fit, "block.latency",
            in_cycles(fit, "lone blocks of 1 warp") - IDLE_KERNEL_LENGTH * KEY(units[UNIT_INT].latency));
    double large = in_cycles(fit, "lone blocks of 32 warps"), small = in_cycles(fit, "lone blocks of 1 warp");
    fit_set(fit, "block.warp_interval", at_least((large - small) / (32 - 1), 0));
}

static void fit_host(struct fit *fit)
{
    fit_set(fit, "host.call", round(fit_result(fit, "launch call")) * 1000);
    double up = fit_result(fit, "upload of 4B"), down = fit_result(fit, "download of 4B");
    fit_set(fit, "host.latency", round((up + down) / 2) * 1000);
    up = fit_result(fit, "upload of 16 MiB");
    down = fit_result(fit, "download of 16 MiB");
    double bits_per_ns = 8.0 * benchmark_find("upload of 16 MiB")->a / ((up + down) / 2 - KEY(host_latency) / 1000);
    fit_set(fit, "host.efficiency", 100 * bits_per_ns * 1000 / KEY(host_lanes) / KEY(host_data_rate));
}

void fit_all_rules(struct fit *fit)
{
    static const char *const units[] = {"fp32", "int", "multiply", "shift", "convert", "fp64", "sfu"};
    fit_reported(fit);
    for (size_t i = 0; i < COUNT_OF(units); i++)
        fit_unit(fit, units[i]);
    fit_tensor(fit);
    fit_control(fit);
    fit_shared(fit);
    fit_l1(fit);
    fit_interconnect(fit);
    fit_l2_latency(fit);
    fit_l2_rates(fit);
    fit_dram(fit);
    fit_launch(fit);
    fit_host(fit);
}
