"""Matrix instructions, asynchronous copies and mbarriers: the H100's recordings, misuse, and what they cost."""

import unittest

from harness import SOURCE, Case, python_command
from kernels import FAMILIES, FIRST_LINE, MODES, KernelCase

FOLDER = SOURCE / "tests" / "hardware" / "tensor"
TILE = ".shared .align 1024 .b8 tile[4096];"
SUMS, WORDS = "{%f0, %f1, %f2, %f3}", "{%r2, %r3, %r4, %r5}"
EIGHT = "{%r2, %r3, %r4, %r5, %r6, %r7, %r8, %r9}"
MMA = f"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {SUMS}, {WORDS}, {{%r6, %r7}}, {SUMS};"
WGMMA = f"wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {SUMS}, {WORDS}, %rd0, 1, 1, 1, 0;"
WAIT = "WAIT: mbarrier.try_wait.parity.shared.b64 %p0, [tile], 0; @!%p0 bra WAIT;"
ONES = " ".join(f"mov.b32 %r{i}, 0x3c003c00;" for i in range(2, 8))
KEEP = "cvt.rzi.u32.f32 %r2, %f0; st.global.u32 [%own], %r2;"
MACHINES = [["--quiet", "--config", config, *mode] for config in ["h100", "gcn"] for mode in MODES]


class RecordingTest(Case):
    def assert_matches(self, suite, *options):
        done = self.simtlab("run", "--quiet", *options, "--", *python_command(FOLDER / "record.py", suite), status=None)
        if "this host cannot run" in done.stderr:
            self.skipTest(done.stderr.strip())
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stdout.splitlines(), (FOLDER / f"h100-{suite}.txt").read_text().splitlines())

    def test_forms_on_each_back_end_in_both_modes_and_in_wavefronts(self):
        for options in ["portable --functional --config gcn", "avx2", "avx512 --functional"]:
            with self.subTest(options):
                self.assert_matches("forms", "--backend", *options.split())

    def test_asynchronous_programs_on_each_family_in_both_modes(self):
        for config in FAMILIES:
            for mode in MODES:
                with self.subTest(config=config, mode=mode):
                    self.assert_matches("async", "--config", config, *mode)

    def test_kernels_from_triton_and_numba(self):
        for options in [["--functional", "--config", "gcn"], []]:
            with self.subTest(options=options):
                self.assert_matches("producers", *options)

    def test_the_checker_finds_nothing_in_them(self):
        for suite in ["async", "producers"]:
            self.assertIn("no errors", self.simtlab("check", "--", *python_command(FOLDER / "record.py", suite)).stderr)


class TensorCase(KernelCase):
    def run_body(self, body, *options, **launch):
        return super().run_body(body, *options, declarations=TILE, **launch)


class ConvergenceTest(TensorCase):
    def test_lanes_that_were_let_go_wait_for_the_rest_before_a_product(self):
        body = f"""
            setp.eq.u32 %p1, %t, 0; @%p1 mbarrier.init.shared.b64 [tile], 63; bar.sync 0;
            @!%p1 bra PASS;
            {WAIT}
            PASS: @!%p1 mbarrier.arrive.shared.b64 _, [tile];
            {ONES} {MMA} {KEEP}
        """
        for options in MACHINES:
            self.assertEqual(self.words_after(body, *options, block=64, words=64), [16] * 64)

    def test_a_warp_leaves_a_commit_only_when_its_warpgroup_has_read_the_matrices(self):
        body = f"""
            mad.lo.u32 %r8, %t, 4, 0; st.shared.u32 [%r8], 0x3c003c00; fence.proxy.async; bar.sync 0;
            {ONES} mov.b64 %rd0, 0x80000;
            wgmma.fence.sync.aligned; {WGMMA} wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;
            st.shared.u32 [%r8], 0; mov.u32 %r8, tile; {KEEP}
        """
        for options in MACHINES:
            self.assertEqual(self.words_after(body, *options, block=128, words=128), [16] * 128)


class FaultTest(TensorCase):
    def test_bad_addresses_and_misuse(self):
        init = "mbarrier.init.shared.b64 [tile], 33;"
        bulk = "cp.async.bulk.global.shared::cta.bulk_group"
        for body, *fragments in [
            ("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r2}, [tile+8];", "misaligned shared read of 16"),
            ("stmatrix.sync.aligned.m8n8.x1.shared.b16 [tile+4096], {%r2};", "out-of-bounds shared write"),
            ("ldmatrix.sync.aligned.m8n8.x1.b16 {%r2}, [%data];", "works on shared memory, not global"),
            (f"wmma.load.a.sync.aligned.row.m16n16k16.f16 {EIGHT}, [%data], 144;", "past the end of buffer 'data'"),
            (f"wmma.store.d.sync.aligned.col.m16n16k16.s32 [%data], {EIGHT}, -16;", "out-of-bounds global write"),
            (f"mov.u32 %r8, tile; mov.b64 %rd0, 0x1000000; {WGMMA}", "out-of-bounds shared read of 16"),
            ("cp.async.ca.shared.global [tile], [%data+4096], 8, 1;", "out-of-bounds global read of 1 "),
            ("cp.async.cg.shared.global [tile], [%data+4], 16;", "misaligned global read"),
            ("cp.async.ca.shared.global [tile], [%data], 4, %t;", "the source size, 5 bytes", "thread (5, 0, 0)"),
            (f"{bulk} [%data+16], [tile], 4096;", "out-of-bounds global write of 4096 bytes"),
            (f"{bulk} [%data], [tile], 24;", "multiple of 16"),
            ("mbarrier.arrive.shared.b64 _, [tile];", "not initialised"),
            ("mbarrier.init.b64 [%data], 1;", "must be in shared memory"),
            (f"{init} mbarrier.arrive.shared.b64 _, [tile], 2;", "more arrivals", "thread (16, 0, 0)"),
            (f"{init} mbarrier.arrive.shared.b64 _, [tile]; {WAIT}", "deadlock", "spinning"),
            (f"setp.lt.u32 %p0, %t, 16; @%p0 exit; {MMA}", "all 32 lanes", "0xffff0000"),
            (f"setp.lt.u32 %p0, %t, 16; @%p0 bra B; {MMA} B: {MMA}", "deadlock", "waiting for the rest of the warp"),
            ("wgmma.commit_group.sync.aligned;", "deadlock", "1 of 4 warps"),
            ("mapa.shared::cluster.u32 %r2, tile, 1;", "no block of rank 1"),
        ]:
            for options in [["--functional", "--config", "gcn"], []]:
                with self.subTest(body, options=options):
                    errors = self.run_body(body, "--quiet", *options, status=1).stderr
                    for fragment in [f"k.ptx:{FIRST_LINE}", *fragments]:
                        self.assertIn(fragment, errors)

    def test_what_does_not_exist_is_refused_with_its_line(self):
        for body, fragment in [
            (MMA.replace("k16", "k32"), "'mma.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32': no product"),
            (MMA.replace(".m16n8k16", ""), "needs a shape"),
            (MMA.replace("row.col", "col.col"), "needs .row.col"),
            (MMA.replace("f16.f16", "e2m1.e2m1"), ".e2m1 is unknown or not supported"),
            (MMA.replace(", %r7", ""), "takes 2 registers, but the operand has 1"),
            (MMA.replace("%r7", "%clock"), "special register"),
            (WGMMA.replace("1, 0;", "2, 0;"), "must be 1 or -1"),
            (f"wmma.load.a.sync.aligned.row.m16n16k16.f32 {EIGHT}, [%data];", "no matrix has this shape and type"),
            ("cp.async.cg.shared.global [tile], [%data], 8;", "with .cg only 16"),
            ("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%data, {%t}], [tile];", ".tensor is unknown"),
        ]:
            with self.subTest(body):
                errors = self.run_body(body, status=2).stderr
                self.assertIn(f"k.ptx:{FIRST_LINE}:", errors)
                self.assertIn(fragment, errors)

    def test_a_cluster_of_several_blocks_is_refused_where_it_matters(self):
        self.write("k.ptx", ".version 8.0\n.target sm_90\n.entry k() .reqnctapercluster 2 {\nbarrier.cluster.wait;\n}")
        self.assert_refused(["run", "k.ptx", "--grid", 2, "--block", 1], "k.ptx:4:1", "more than one block")


class TimingTest(TensorCase):
    def cycles(self, body, *options, **launch):
        return self.measure(body, *options, **launch)["active_cycles"]

    def test_a_chain_of_products_pays_the_latency_and_many_warps_the_rate(self):
        short, long = (f"{ONES} {MMA * count} {KEEP}" for count in [20, 60])
        latency = ["--set", "units.tensor.latency=40", "--set", "registers.ports=8"]
        self.assertEqual(self.cycles(long, *latency) - self.cycles(short, *latency), 40 * 40)
        rate = ["--set", "units.tensor.lanes=256", "--set", "units.tensor.overhead=0"]
        added = self.cycles(long, *rate, block=512) - self.cycles(short, *rate, block=512)
        self.assertAlmostEqual(added, 16 * 40 * (16 * 8 * 16) / 256, delta=50)
        self.assertEqual(self.measure(long, block=64)["tensor_operations"], 2 * 60 * 2 * (16 * 8 * 16))

    def test_a_wait_lasts_until_the_copies_that_it_covers_have_arrived(self):
        start = "mbarrier.init.shared.b64 [tile], 1;"
        copy = "cp.async.cg.shared.global [tile+16], [%data], 16;"
        bulk = "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [tile+16], [%data], 2048, [tile];"
        for body, waits in [
            (f"{copy} cp.async.commit_group; cp.async.wait_group 0;", True),
            (f"{copy} cp.async.commit_group; cp.async.wait_group 1;", False),
            (f"{copy} cp.async.wait_group 0;", False),
            (f"{copy} cp.async.wait_all;", True),
            (f"{copy} cp.async.mbarrier.arrive.noinc.shared.b64 [tile]; {WAIT}", True),
            (f"{copy} mbarrier.arrive.shared.b64 _, [tile]; {WAIT}", False),
            (f"mbarrier.arrive.expect_tx.shared.b64 _, [tile], 2048; {bulk} {WAIT}", True),
        ]:
            with self.subTest(body):
                timed = f"{start} {body} mov.u32 %r2, %clock; st.global.u32 [%own], %r2;"
                near, far = (self.words_after(timed, "--set", f"l2.latency={n}", block=1)[0] for n in [200, 700])
                self.assertEqual(far - near >= 500, waits)

    def test_counters_see_all_that_is_touched(self):
        row = "mov.u32 %r8, tile; mad.lo.u32 %r8, %t, {}, %r8;"
        load = f"ldmatrix.sync.aligned.m8n8.x4.shared.b16 {WORDS}, [%r8];"
        for body, block, counts in [
            (row.format(16) + load, 32, {"shared_passes": 4, "shared_conflicts": 0}),
            (row.format(128) + load, 32, {"shared_passes": 32, "shared_conflicts": 28}),
            (f"wmma.load.c.sync.aligned.row.m16n16k16.s32 {EIGHT}, [%data];", 32, {"global_load_sectors": 32}),
            (
                row.format(4) + "cp.async.ca.shared.global [%r8], [%own], 4;",
                32,
                {"global_load_sectors": 4, "shared_passes": 1},
            ),
            (
                "cp.async.bulk.global.shared::cta.bulk_group [%data], [tile], 4000;",
                1,
                {"global_store_sectors": 125, "shared_passes": 32},
            ),
            (f"mov.u32 %r8, tile; mov.b64 %rd0, 0x80000; {WGMMA}", 128, {"shared_passes": 2}),
        ]:
            with self.subTest(body):
                launch = self.measure(body, block=block)
                self.assertEqual({name: launch[name] for name in counts}, counts)

    def test_the_profiler_has_advice_for_tiles(self):
        for space, at, advice in [(".shared", "tile", "odd multiple of 16 bytes"), (".global", "%data", "whole tiles")]:
            load = f"wmma.load.a.sync.aligned.row.m16n16k16{space}.f16 {EIGHT}, [{at}], 64;"
            self.run_body((load + MMA) * 50 + KEEP, "--functional")
            launch = ["--grid", 2, "--block", 1024, "--args", "data,0", "--buffer", "data:type=u32,count=2048"]
            done = self.simtlab("profile", "k.ptx", "--set", "sm.count=1", *launch)
            self.assertIn(advice, " ".join((done.stdout + done.stderr).split()))


if __name__ == "__main__":
    unittest.main()
