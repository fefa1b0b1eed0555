/* config.h: a chip, as numbers. The keys are the rows of fields.def.
 * A config sets timing and resource limits, never meaning. It is a plain value: copy it freely.
 * The model relies on config_validate: no config that passes may crash or hang it. */
#ifndef SIM_CONFIG_CONFIG_H
#define SIM_CONFIG_CONFIG_H

#include "isa/diag.h"

/* The classes of arithmetic, each with a rate and a latency. */
enum unit {
    UNIT_FP32,
    UNIT_INT,
    UNIT_MULTIPLY,
    UNIT_SHIFT,
    UNIT_CONVERT,
    UNIT_FP64,
    UNIT_SFU,
    UNIT_TENSOR,
    ARITHMETIC_UNITS
};

/* The hardware that they occupy. A config names them alu, int, fp64, sfu and tensor. */
enum pipe { PIPE_ALU, PIPE_INT, PIPE_FP64, PIPE_SFU, PIPE_TENSOR, ARITHMETIC_PIPES };

/* The greatest values of keys by which arrays are sized. */
enum { MAX_SCHEDULERS = 16, MAX_REGISTER_BANKS = 32, MAX_COLLECTORS = 16 };

enum { PLUGIN_PATHS_SIZE = 2048, MAX_OBSERVER_PLUGINS = 4 };

enum { DRAM_REFRESH_PERIOD = 3900000 }; /* picoseconds (tREFI) */

struct unit_config {
    uint64_t pipe, lanes, latency;
};

struct config {
    char name[64];
    char description[160];
    char plugin_paths[PLUGIN_PATHS_SIZE]; /* see field_plugin */
    uint64_t compute_capability, core_mhz, alu_clock_ratio, l2_mhz, launch_overhead;
    uint64_t host_lanes, host_data_rate, host_efficiency, host_latency, host_call, host_shares_memory;
    uint64_t sm_count, warp_size, max_warps, max_blocks, schedulers, scheduler, active_warps, issue_interval;
    uint64_t issue_warps, dual_issue, fp64_blocks_issue, scalar_unit, wide_multiply, independent_threads;
    uint64_t uniform_datapath, quick_conversions, reconvergence_markers, min_thread_registers;
    uint64_t three_inputs, branch_latency, untaken_latency, guard_latency, barrier_interval, barrier_latency;
    uint64_t integer_mad, subroutine_latency;
    uint64_t max_block_threads, max_block_shared, placement, block_interval, block_latency, parameter_latency;
    uint64_t register_count, max_thread_registers, register_unit, register_warp_unit, register_banks, register_ports;
    uint64_t register_collectors;
    uint64_t pipes[ARITHMETIC_PIPES];
    struct unit_config units[ARITHMETIC_UNITS];
    uint64_t scalar_latency, ldst_lanes, ldst_queue;
    uint64_t shared_size, shared_unit, shared_reserved, shared_banks, shared_bank_width, shared_interleave;
    uint64_t shared_pairs, shared_latency, shared_conflict_latency, shared_atomic_passes;
    uint64_t constant_size, constant_line, constant_ways, constant_latency, constant_fetch;
    uint64_t l1_size, l1_takes_unused_shared, l1_line, l1_fill, l1_ways, l1_indexing, l1_replacement, l1_bypass;
    uint64_t l1_lookups, l1_store_evicts, l1_keeps_local, l1_latency, l1_mshrs, l1_write_slots;
    uint64_t link_latency, link_width, link_sending, link_header, link_spread;
    uint64_t l2_size, l2_slices, l2_line, l2_fill, l2_ways, l2_indexing, l2_replacement, l2_latency, l2_width;
    uint64_t l2_far_latency, l2_mshrs, l2_partial_write_clocks, l2_partial_ways, l2_write_cost, l2_atomic_clocks;
    uint64_t dram_size, dram_channels, dram_bus_bits, dram_data_rate, dram_burst, dram_interleave, dram_banks, dram_row;
    uint64_t dram_queue, dram_latency, dram_activate, dram_precharge, dram_row_cycle, dram_turnaround, dram_refresh;
    uint64_t dram_row_interval, dram_ecc, dram_ecc_cost;
    uint64_t divergence_latency, fence_latency, block_efficiency, warp_interval, tensor_overhead, shared_counts;
    uint64_t shared_swap_latency, constant_interval, l1_store_allocates, l1_width;
    uint64_t texture_lanes, texture_latency, texture_read_only;
    uint64_t l2_far_copies, l2_write_width, l2_multicast, l2_partial_fills, l2_float_atomic_clocks;
    uint64_t dram_load_latency, dram_bank_refresh;
    uint64_t observers, plugin_parameter;
};

/* Loads a built-in config by name or alias, or a YAML file; NULL means the default one. The result is valid. */
bool config_load(struct config *config, const char *name_or_file, struct diag *diag);

/* Changes one key, checking only its own range. Call config_validate after the last change. */
bool config_set(struct config *config, const char *key, const char *value, struct diag *diag);

/* Checks the rules between keys. */
bool config_validate(const struct config *config, struct diag *diag);

/* Peak rates, per second. A multiply-add is two operations. */
double config_peak_flops(const struct config *config, enum unit unit);
double config_peak_dram_bytes(const struct config *config);
double config_host_link_bytes(const struct config *config);

/* The most shared memory that one block can ask for: block.max_shared, or less if the SM has less. */
uint64_t config_block_shared_limit(const struct config *config);

/* Cycles from a load's issue to its data on an idle chip, to within a few: an L2 hit, and a DRAM read that has to
 * close one row and open another. */
uint64_t config_l2_hit_cycles(const struct config *config);
uint64_t config_dram_read_cycles(const struct config *config);

#endif
