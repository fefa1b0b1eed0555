"""The textbook effects. What each should cost is worked out here from the config's own figures."""

import random
import unittest

from harness import CONFIGS, PROGRAMS
from kernels import FAMILIES, KernelCase

SHARED = ".shared .align 16 .b8 tile[16384];"


def loop(body):
    """Repeats the body n times."""
    step = "add.u32 %r15, %r15, 1; setp.lt.u32 %p3, %r15, %n; @%p3 bra again;"
    return f'mov.u32 %r15, 0;\nagain: .pragma "nounroll";\n{body}\n{step}'


def independent_fmas(count):
    return "".join(f"fma.rn.f32 %f{i % 8}, %f{i % 8}, 1.5, 0.5;" for i in range(count))


class TimingTest(KernelCase):
    def cycles_per_turn(self, body, config, *options, before="", **launch):
        """On one SM, with everything that happens only once subtracted."""
        options = ["--config", config, "--set", "sm.count=1", *options]
        short, long = (self.measure(before + loop(body), *options, n=n, **launch)["cycles"] for n in (10, 30))
        return (long - short) / 20

    def assert_near(self, measured, expected, tolerance=0.1):
        self.assertAlmostEqual(measured / expected, 1, delta=tolerance, msg=f"{measured} against {expected}")

    def each_family(self):
        for config in FAMILIES:
            yield config, self.config_values(config)

    def test_padded_transpose_beats_tiled_beats_naive(self):
        for config in CONFIGS:
            with self.subTest(config):
                launches = self.launches("--config", config, "--cold-caches", PROGRAMS / "transpose" / "launch.yaml")
                naive, tiled, padded = (launch["cycles"] for launch in launches)
                self.assertLess(padded, tiled)
                self.assertLess(tiled, naive)

    def test_bank_conflicts_take_a_pass_each(self):
        loads = "".join(f"ld.shared.u32 %r{4 + i}, [%r2];" for i in range(8))
        for config, values in self.each_family():
            row = values["shared.banks"] * values["shared.bank_width"]
            for ways in [4, 32]:
                with self.subTest(config=config, ways=ways):
                    before = f"rem.u32 %r2, %t, {ways}; mul.lo.u32 %r2, %r2, {row}; ld.shared.u32 %r3, [tile];"
                    options = ["--set", "shared.conflict_latency=1"]
                    cycles = self.cycles_per_turn(
                        loads, config, *options, before=before, block=1024, declarations=SHARED
                    )
                    self.assert_near(cycles, 8 * 32 * ways)

    def test_broadcast_and_keplers_wide_banks_do_not_conflict(self):
        def conflicts(config, stride, kind="u32", register="%r3"):
            body = f"mul.lo.u32 %r2, %t, {stride}; ld.shared.{kind} {register}, [%r2]; ld.shared.u32 %r4, [tile];"
            launch = self.measure(body, "--config", config, declarations=SHARED)
            return launch["shared_passes"] - 1, launch["shared_conflicts"]

        self.assertEqual(conflicts("fermi", 0), (1, 0))
        self.assertEqual(conflicts("fermi", 8), (2, 1))
        self.assertEqual(conflicts("kepler", 8), (1, 0))
        self.assertEqual(conflicts("fermi", 8, "u64", "%rd0"), (2, 0))
        self.assertEqual(conflicts("kepler", 8, "u64", "%rd0"), (1, 0))
        self.assertEqual(conflicts("fermi", 132), (1, 0))

    def test_strided_read_moves_a_whole_fill_for_each_word(self):
        for config, values in self.each_family():
            with self.subTest(config):
                threads = 16384 * 4
                body = "mad.wide.u32 %rd0, %id, %n, %data; ld.global.u32 %r2, [%rd0]; add.u32 %r2, %r2, 1;"
                launch = {"grid": threads // 256, "block": 256, "words": threads * 64}
                options = ["--config", config, "--set", "dram.ecc=false", "--set", "dram.channels=2"]
                packed, strided = (self.measure(body, *options, n=stride, **launch) for stride in (4, 256))
                self.assertEqual(packed["global_load_sectors"], threads // 8)
                self.assertEqual(strided["global_load_sectors"], threads)
                through_l1 = values["l1.fill"] if values["l1.bypass"] == "none" else 32
                fill = max(through_l1, values["l2.fill"], values["dram.burst"])
                self.assertEqual(packed["dram_read_bytes"], threads * 4)
                self.assertEqual(strided["dram_read_bytes"], threads * fill)
                self.assert_near(strided["active_cycles"] / packed["active_cycles"], fill / 4, 0.25)

    def test_divergent_branch_runs_both_sides(self):
        work = independent_fmas(64)
        body = f"@%p0 bra other; {work} bra both; other: {work} both:"
        for config, values in self.each_family():
            with self.subTest(config):
                by_lane, by_warp = (f"and.b32 %r2, %t, {bit}; setp.eq.u32 %p0, %r2, 0;" for bit in (1, 256))
                divergent = self.cycles_per_turn(body, config, before=by_lane, block=1024)
                launch = self.read_stats()["launches"][0]
                self.assertEqual(launch["divergent_branches"], 30 * 1024 // values["sm.warp_size"])
                self.assert_near(divergent / self.cycles_per_turn(body, config, before=by_warp, block=1024), 2)

    def test_a_lone_warp_waits_out_each_latency_and_many_warps_hide_it(self):
        chain = "fma.rn.f32 %f0, %f0, 1.5, 0.5;" * 200
        for config, values in self.each_family():
            with self.subTest(config):
                latency, width = values["units.fp32.latency"], values["sm.warp_size"]
                self.assert_near(self.cycles_per_turn(chain, config, block=width), 200 * latency)
                lanes = values["units.fp32.lanes"] * values["clock.alu_ratio"]
                single_issue = min(lanes, values["sm.schedulers"] * width / values["sm.issue_interval"])
                full = self.cycles_per_turn(chain, config, "--set", "sm.scheduler=lrr", grid=2, block=768)
                self.assert_near(full, 200 * 2 * 768 / single_issue)

    def test_shared_memory_that_lowers_occupancy_costs_in_proportion(self):
        body = "ld.global.u32 %r2, [%own]; st.global.u32 [%own], %r2;"
        for config, values in self.each_family():
            with self.subTest(config):
                options = ["--config", config, "--set", "sm.count=1", "--cold-caches"]
                room = values["shared.size"] // 2 - values["shared.reserved"]
                two, four = (
                    self.measure(body, *options, "--shared", size, grid=200, block=64, words=200 * 64)
                    for size in (room, room // 2 - values["shared.reserved"])
                )
                self.assertEqual([launch["occupancy"]["blocks_per_sm"] for launch in (two, four)], [2, 4])
                self.assert_near(two["active_cycles"] / four["active_cycles"], 2)

    def test_streaming_reaches_most_of_the_peak_bandwidth(self):
        body = """
            mad.wide.u32 %rd0, %id, 16, %data; mad.wide.u32 %rd1, %n, 4, %rd0;
            ld.global.v4.u32 {%r4, %r5, %r6, %r7}, [%rd0]; st.global.v4.u32 [%rd1], {%r4, %r5, %r6, %r7};
        """
        for config in CONFIGS:
            with self.subTest(config):
                values = self.config_values(config)
                # A smaller L2 keeps the test short on the one chip whose L2 is tens of megabytes.
                l2 = min(values["l2.size"], 5 << 20)
                options = ["--config", config, "--set", "dram.ecc=false", "--set", f"l2.size={l2}"]
                words = l2 if l2 == values["l2.size"] else 2 * l2
                launch = self.measure(body, *options, n=words, grid=words // 1024, block=256, words=2 * words)
                moved = launch["dram_read_bytes"] + launch["dram_write_bytes"]
                peak = values["dram.channels"] * values["dram.bus_bits"] / 8 * values["dram.data_rate"] * 1e6
                # Published copies reach from half of the peak, on the A10-7850K, to nine tenths.
                self.assertTrue(0.50 <= moved / launch["seconds"] / peak <= 0.95, moved / launch["seconds"] / peak)

    def test_pointer_chase_sees_each_level(self):
        def latency(config, load, stride, *options):
            chase = (
                f"{load}.u32 %r2, [%rd0]; add.u32 %r2, %r2, {stride}; cvt.u64.u32 %rd1, %r2; add.u64 %rd0, %rd0, %rd1;"
            )
            launch = {"before": "mov.u64 %rd0, %data;", "block": 1, "words": 1 << 20}
            options = ("--set", "interconnect.spread=0", "--set", "l2.far_latency=0", *options)
            overhead = self.cycles_per_turn(chase.replace(f"{load}.u32 %r2, [%rd0];", ""), config, **launch)
            return self.cycles_per_turn(chase, config, *options, **launch) - overhead

        for config, values in self.each_family():
            with self.subTest(config):
                l2_hit = values["l1.latency"] + 2 * values["interconnect.latency"] + values["l2.latency"]
                near = latency(config, "ld.global", 0)
                self.assertAlmostEqual(near, l2_hit if config == "kepler" else values["l1.latency"], delta=20)
                self.assertAlmostEqual(latency(config, "ld.global.cg", 0), l2_hit, delta=20)
                dram_ns = values["dram.latency"] + values["dram.precharge"] + values["dram.activate"]
                self.assert_near(latency(config, "ld.global", 65536), l2_hit + dram_ns * values["clock.core"] / 1000)

    def test_a_short_branch_is_predicated_and_a_long_one_is_taken(self):
        def issued(length, skipping_lanes):
            body = (
                f"setp.lt.u32 %p0, %t, %n; @%p0 bra past; {independent_fmas(length)} past: st.global.f32 [%own], %f0;"
            )
            return self.measure(body + "bar.sync 0;", n=skipping_lanes)["machine_instructions"]

        self.assertEqual(issued(4, 32), issued(4, 0))
        self.assertEqual(issued(4, 16), issued(4, 0))
        self.assertEqual(issued(20, 32), issued(20, 0) - 20)

    def test_a_load_moves_above_a_shuffle_and_a_store_to_another_place(self):
        step = (
            "ld.global.u32 %r{0}, [%own+{1}]; shfl.sync.up.b32 %r{2}, %r{0}, 1, 0, -1; st.global.u32 [%own+{1}], %r{2};"
        )
        steps = [step.format(2 + i, 1024 * i, 8 + i) for i in range(4)]
        one, four = (self.measure("".join(steps[:n]), words=4096)["active_cycles"] for n in (1, 4))
        self.assertLess(four - one, self.config_values("h100")["dram.latency"] * 4)

    def test_three_inputs_take_one_instruction(self):
        body = """
            not.b32 %r2, %t; and.b32 %r3, %r2, %id; xor.b32 %r4, %r3, %t;
            add.u32 %r5, %r4, %t; add.u32 %r6, %r5, %id; st.global.u32 [%own], %r6;
        """
        fused, apart = (self.measure(body, "--set", f"sm.three_inputs={on}") for on in ("true", "false"))
        self.assertEqual(apart["machine_instructions"] - fused["machine_instructions"], 3)

    def test_wide_shared_loads_take_the_h100s_passes(self):
        for index, passes in [("shr.u32 %r2, %t, 1", 2), ("rem.u32 %r2, %t, 2", 2), ("rem.u32 %r2, %t, 4", 4)]:
            body = f"{index}; shl.b32 %r2, %r2, 4; ld.shared.v4.u32 {{%r4, %r5, %r6, %r7}}, [%r2];"
            launch = self.measure(body + "ld.shared.u32 %r3, [tile];", declarations=SHARED)
            self.assertEqual(launch["shared_passes"] - 1, passes)

    def test_l1_is_bound_by_its_lookups_or_its_banks(self):
        loads = "".join(f"ld.global.u32 %r{4 + i}, [%rd0];" for i in range(4))
        for stride, cycles in [(132, 8), (128, 32)]:
            before = f"and.b32 %r2, %t, 31; mad.wide.u32 %rd0, %r2, {stride}, %data;"
            turn = self.cycles_per_turn(loads, "h100", before=before, block=256, words=4096)
            self.assert_near(turn, 4 * 8 * cycles)

    def test_keplers_peak_needs_dual_issue(self):
        work = independent_fmas(192)
        dual = self.cycles_per_turn(work, "kepler", block=1024)
        single = self.cycles_per_turn(work, "kepler", "--set", "sm.dual_issue=false", block=1024)
        self.assert_near(dual, 192 * 1024 / 192)
        self.assert_near(single, 192 * 1024 / 128)

    def test_each_unit_runs_at_its_lanes(self):
        instructions = {
            "fp64": "fma.rn.f64 %d{0}, %d{0}, 1.5, 0.5;",
            "sfu": "ex2.approx.ftz.f32 %f{0}, %f{0};",
            "multiply": "mul.lo.u32 %r{1}, %r{1}, %t;",
        }
        for config, values in self.each_family():
            for unit, instruction in instructions.items():
                with self.subTest(config=config, unit=unit):
                    body = "".join(instruction.format(i % 4, 4 + i % 4) for i in range(64))
                    lanes = values[f"units.{unit}.lanes"] * values["clock.alu_ratio"]
                    self.assert_near(self.cycles_per_turn(body, config, block=1024), 64 * 1024 / lanes)

    def test_operands_in_one_register_bank_are_read_in_turn(self):
        body = "".join(f"fma.rn.f32 %f{i % 8}, %f8, %f9, %f{i % 8};" for i in range(64))
        before = "cvt.rn.f32.u32 %f8, %t; cvt.rn.f32.u32 %f9, %id;"
        cycles = self.cycles_per_turn(body, "kepler", "--set", "registers.banks=1", before=before, block=1024)
        self.assert_near(cycles, 3 * 64 * 32 / 4)

    def test_gcn_does_uniform_work_on_its_scalar_unit(self):
        uniform = self.measure(loop("xor.b32 %r2, %r2, %r15;"), "--config", "gcn", n=100, block=64)
        varying = self.measure(loop("xor.b32 %r2, %r2, %t;"), "--config", "gcn", n=100, block=64)
        self.assertEqual(uniform["scalar_instructions"] - varying["scalar_instructions"], 100)
        halves = self.measure(loop("xor.b32 %r2, %r2, %t;"), "--config", "fermi", n=100, block=64)
        self.assertEqual(halves["warp_instructions"], 2 * varying["warp_instructions"])
        self.assertEqual(halves["thread_instructions"], varying["thread_instructions"])

    def test_constant_cache_serves_one_address_at_a_time(self):
        body = "and.b32 %r2, %t, %n; mov.u64 %rd0, table; mad.wide.u32 %rd0, %r2, 4, %rd0; ld.const.u32 %r3, [%rd0];"
        for mask, passes in [(0, 1), (3, 4), (31, 32)]:
            launch = self.measure(body, "--config", "fermi", n=mask, declarations=".const .u32 table[32];")
            self.assertEqual(launch["constant_passes"], passes)

    def test_l2_keeps_its_contents_unless_caches_are_cold(self):
        body = "ld.global.u32 %r2, [%own];"
        self.assertEqual(self.measure(body, "--repeat", 2, block=1024)["dram_read_bytes"], 0)
        self.assertEqual(self.measure(body, "--repeat", 2, "--cold-caches", block=1024)["dram_read_bytes"], 4096)

    def test_random_configs_change_cycles_but_never_results(self):
        rng = random.Random(7)
        choices = {
            "sm.scheduler": ["lrr", "gto", "two-level"],
            "sm.warp_size": [32, 64],
            "sm.dual_issue": ["true", "false"],
            "sm.scalar_unit": ["true", "false"],
            "block.placement": ["round-robin", "packed"],
            "l1.replacement": ["lru", "fifo", "random"],
            "l1.bypass": ["none", "global", "all"],
            "l2.indexing": ["linear", "hash"],
        }
        accepted = 0
        for _ in range(40):
            config = rng.choice(FAMILIES)
            values = self.config_values(config)
            numbers = [key for key, value in values.items() if type(value) is int and key != "dram.size"]
            settings = {key: rng.choice([1, values[key] // 2, values[key] * 2]) for key in rng.sample(numbers, 3)}
            settings.update((key, rng.choice(choices[key])) for key in rng.sample(sorted(choices), 3))
            options = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
            example = PROGRAMS / rng.choice(["reduce", "histogram", "recursion", "spin-lock", "scan"]) / "launch.yaml"
            done = self.simtlab("run", example, "--config", config, "--stats", "stats.json", *options, status=None)
            self.assertIn(done.returncode, (0, 2), f"{config} {settings}\n{done.stderr}")
            if done.returncode == 0:
                accepted += 1
                stats = self.read_stats()
                schedulers = stats["config_values"]["sm.count"] * stats["config_values"]["sm.schedulers"]
                for launch in stats["launches"]:
                    self.assertEqual(sum(launch["stalls"].values()), launch["cycles"] * schedulers)
        self.assertGreater(accepted, 15)


if __name__ == "__main__":
    unittest.main()
