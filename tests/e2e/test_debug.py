"""Scripted sessions of simtlab debug, on committed PTX. Expected values are worked out from kernels.cu."""

import contextlib
import os
import pty
import re
import signal
import subprocess
import unittest

from harness import DATA, PROGRAMS, SIMTLAB, SOURCE, TIMEOUT_SECONDS, Case, python_command

FOLDER = DATA / "debug"
PROMPT = "(simtlab) "
COMPILERS = ("nvcc", "clang")
SHAPES = ("--grid", "2", "--block", "64", "--shared", "256", "--buffer", "points:type=u32,count=512")


def line(word):
    """The number of the line in kernels.cu whose comment is that word."""
    lines = (FOLDER / "kernels.cu").read_text().splitlines()
    return next(number for number, text in enumerate(lines, 1) if text.endswith(f"// {word}"))


def target(kernel, *flags, ptx="nvcc", count=64, args="out"):
    return (
        FOLDER / f"{ptx}.ptx",
        "--kernel",
        kernel,
        "--buffer",
        f"out:type=s32,count={count},fill=0",
        "--args",
        args,
        *flags,
    )


def shapes(ptx="nvcc"):
    return target("shapes", *SHAPES, ptx=ptx, count=128, args="points,out,128")


class Session(Case):
    def converse(self, args, *steps, status=0):
        """A step is a command, or a command and what its answer must contain; "@word" is that line's listing."""
        steps = [(step,) if isinstance(step, str) else step for step in steps]
        self.write("script", "".join(f"{step[0]}\n" for step in steps))
        done = self.simtlab("debug", "--batch", "-x", "script", *args, status=status)
        answers = [answer.partition("\n")[2] for answer in done.stdout.split(PROMPT)[1:]]
        self.assertEqual(len(answers), len(steps), done.stdout + done.stderr)
        for (command, *fragments), answer in zip(steps, answers):
            for fragment in fragments:
                wanted = f"\n{line(fragment[1:]):<7} " if fragment.startswith("@") else fragment
                self.assertIn(wanted, f"\n{answer}", f"after '{command}' in\n{done.stdout}{done.stderr}")
        return done

    def values(self, **expected):
        return [(f"print {name}", f"\n{name} = {value}\n") for name, value in expected.items()]


class Variables(Session):
    def test_every_kind_of_storage(self):
        # Thread 69: total = 69 * 0.5 + 138 * 2 + 207 * 0.5.
        expected = {
            "n": "128",
            "i": "69",
            "total": "414",
            "digits": "{69, 138, 207}",
            "colour": "GREEN",
            "colour == GREEN": "true",
            "points[i]": "{x = 69, y = 2, id = 169, tag = {kind = 5, step = -3}}",
            "(points + i - 1)->id": "168",
            "&points[i].y - &points[0].y": "276",
            "weights": "{0.5, 2}",
            "counter": "3",
            "tile[0][5]": str((69 * 69 + 4) * 414),
            "tile[1]": "{0 <repeats 32 times>}",
            "digits[1]@2": "{138, 207}",
            "*(@shared float *)20": str((69 * 69 + 4) * 414),
            "((Point *)points)[3].id": "103",
            "threadIdx.x + blockIdx.x * blockDim.x": "69",
        }
        for compiler in COMPILERS:
            with self.subTest(compiler):
                self.converse(
                    shapes(compiler),
                    f"break {line('barrier')} block 1 thread 5",
                    ("continue", "block (1, 0, 0), thread (5, 0, 0)", "@barrier"),
                    *self.values(**expected),
                    ("p/x i", "0x45"),
                    ("ptype tile", "float [2][32]"),
                    ("x/2d (int *)extra + 4", ":  5  4\n"),
                    ("x/3d digits", "<local+", ":  69  138  207\n"),
                    ("x/f &weights[1]", "<weights+4>:  2\n"),
                    ("x/d @param 16", ":  128\n"),
                    ("info args", "n = 128"),
                    ("info locals", "total = 414"),
                )

    def test_arithmetic_follows_c(self):
        self.converse(
            shapes(),
            *self.values(
                **{
                    "-7 / 2": "-3",
                    "-7 % 2": "-1",
                    "0u - 1": "4294967295",
                    "-1 < 1u": "false",
                    "1 + 2 * 3 << 1 | 1": "15",
                    "-8 >> 1": "-4",
                    "1 / 3.0f": "0.33333334",
                    "0.1 + 0.2": "0.30000000000000004",
                    "(unsigned char)300": "44",
                    "(int)-2.9": "-2",
                    "0 && 1 / 0": "false",
                    "n > 1 ? 'a' : 0": "97 'a'",
                }
            ),
        )

    def test_each_lane_has_the_value_of_its_own_path(self):
        for compiler in COMPILERS:
            with self.subTest(compiler):
                self.converse(
                    target("branches", "--block", "8", ptx=compiler),
                    f"break {line('common')} if round == 1",
                    ("continue", "active lanes 0-2,4-6"),
                    *[
                        step
                        for t, x in enumerate([10, 2, 3, 40, 50, 6, 7, 80])
                        for step in (f"lane {t}", *self.values(x=x))
                    ],
                    ("lanes t, x", "     0  0  10\n", "     3  3  40  (inactive)\n"),
                    ("info lanes", f"lanes 3,7: waiting to reconverge at kernels.cu:{line('joined')}"),
                )

    def test_a_register_keeps_its_last_value_and_has_none_before(self):
        ptx = self.write(
            "k.ptx",
            """
            .version 6.0
            .target sm_70
            .address_size 64
            .entry k() {
                .reg .b32 %r<5>; .reg .pred %p;
                mov.u32 %r1, %tid.x;
                add.u32 %r2, %r1, 10;
                add.u32 %r3, %r2, 10;
                setp.eq.u32 %p, %r3, 21;
                @%p mov.u32 %r4, 0;
                ret;
            }
            """,
        )
        self.converse(
            (ptx, "--block", "3"),
            ("print %r2", "<not set yet>"),
            ("until 11", "=> ptx:11"),
            (
                "info registers",
                "%r1     0, 1, 2\n",
                "%r2     10, 11, 12\n",
                "%r4     <not set yet>, 0, <not set yet>\n",
            ),
            ("reverse-stepi 4", "=> ptx:7"),
            ("info registers %r2", "<not set yet> (x3)"),
        )


class Moving(Session):
    def test_steps_and_frames(self):
        for compiler in COMPILERS:
            with self.subTest(compiler):
                self.converse(
                    shapes(compiler),
                    ("step", "@second"),
                    f"tbreak {line('called')} thread 2",
                    "continue",
                    ("step", "norm (p=..., scale=12)", "@summed"),
                    ("step", "square (v=2)", "@squared"),
                    ("backtrace", "#0  [inlined] square", f"scale=12) at kernels.cu:{line('summed')}\n#2  shapes"),
                    ("up 2", "@called"),
                    *self.values(total=12),
                    ("frame 1", "@summed"),
                    *self.values(**{"p.id": 102}),
                    ("finish", "@called", "Value returned: 96\n"),
                    ("next 2", "@barrier"),
                    ("info warps", "  warp 1, lanes 0-31: active at kernels.cu:3"),
                    ("next", "@after"),
                    ("info warps", f"  warp 1, lanes 0-31: active at kernels.cu:{line('after')}"),
                    ("reverse-next 2", "@stored"),
                    ("reverse-step", "@called"),
                    ("reverse-step", "@scaled"),
                    ("reverse-finish", "@called"),
                    *self.values(**{"tile[0][2]": 0}),
                    ("continue", "with status 0"),
                )

    def test_inlined_calls_with_line_information_alone(self):
        self.converse(
            shapes("lineinfo"),
            "break square",
            ("continue", "@squared"),
            ("bt", "#0  [inlined] square ()", f"#1  norm () at kernels.cu:{line('summed')}", "#2  shapes ()"),
            ("list", "return v * v;"),
            ("disassemble", "=> ptx:", "mul.f32"),
        )

    def test_recursion_and_printf_once(self):
        done = self.converse(
            target("recursive", "--block", "4"),
            f"break {line('bottom')} lane 3",
            "continue",
            ("bt", "#0  factorial (n=1)", "#3  factorial (n=4)", "#4  recursive"),
            ("lanes n", "2  <elsewhere>"),
            "up 2",
            ("finish", "factorial (n=4)", "Value returned: 6\n"),
            "catch end",
            ("continue", "done 24\n", "has finished"),
            ("x/4d out", "1  2  6  24"),
            ("run", "@bottom"),
            ("x/4d out", "0  0  0  0"),
            ("continue", "has finished"),
        )
        self.assertEqual(done.stdout.count("done 24"), 1)

    def test_switching_and_stepping_one_warp(self):
        self.converse(
            (*shapes(), "--config", "kepler"),
            ("block 1", "block (1, 0, 0)"),
            ("thread 40", "warp 1, lane 8"),
            (f"until {line('called')}", "@called"),
            *self.values(i=104, **{"points[103].id": 203, "points[64].id": 0}),
            ("warp 0", "thread (8, 0, 0)"),
            ("continue warp", "The warp has exited", "warp 1"),
            ("info blocks", "block (0, 0, 0): 2 of 2 warps", "* block (1, 0, 0): 1 of 2 warps"),
        )

    def test_a_wavefront_has_64_lanes(self):
        self.converse(
            target("branches", "--block", "64", "--config", "gcn", count=96),
            f"break {line('rare')} if t > 40",
            ("continue", "warp 0, lane 44"),
            ("next", "out[t] = x"),
            *self.values(x=450),
        )

    def test_a_step_that_needs_another_block(self):
        self.converse(
            target("handoff", "--grid", "3", "--block", "1", args="out,2"),
            (f"until {line('freed')}", "@freed"),
            *self.values(**{"blockIdx.x": 0, "*flag": 7}),
        )

    def test_breakpoints_last_from_launch_to_launch(self):
        self.converse(
            (PROGRAMS / "reduce" / "launch.yaml",),
            ("break reduce_shuffle", "pending"),
            ("continue", "Breakpoint 1, reduce_shuffle"),
            ("continue", "with status 0"),
        )
        self.converse(
            (*shapes(), "--repeat", "2"),
            f"break {line('added')} warp 1 block 1",
            "ignore 1 4",
            ("continue", "Launch 2"),
            *self.values(j=1),
            "condition 1 i == 127",
            ("continue", "lane 31"),
            ("info breakpoints", "if i == 127; hit 6 times"),
            "disable 1",
            ("continue", "with status 0"),
        )

    def test_watchpoints_both_ways(self):
        self.converse(
            target("branches", "--block", "8"),
            "watch out[3]",
            ("continue", f"changed at kernels.cu:{line('common')}\nOld value = 0\nNew value = -4\n", "lane 3"),
            ("continue", "Old value = -4\nNew value = 40\n"),
            ("reverse-continue", "Old value = -4\nNew value = 40\n"),
            ("reverse-continue", "Old value = 0\n", "@common"),
            *self.values(**{"out[3]": 0}),
            ("reverse-continue", "start of the launch"),
            "delete",
            "lane 3",
            "watch x",
            ("continue", "New value = 4\n"),
            ("continue", "Old value = 4\nNew value = 40\n"),
        )
        self.converse(
            shapes(),
            "rwatch tile[1][2]",
            ("continue", f"accessed at kernels.cu:{line('last')}", "thread (2, 0, 0)"),
        )


class Bugs(Session):
    def test_a_fault(self):
        done = self.converse(
            target("overrun", "--block", "64"),
            ("continue", "out-of-bounds global write", "thread (32, 0, 0)", "@faulted"),
            *self.values(i=64),
            ("reverse-next 2", "@doubled"),
            ("continue", "@faulted"),
            ("continue", "with status 1"),
            status=1,
        )
        self.assertIn("out-of-bounds", done.stderr)

    def test_a_finding_of_the_checker(self):
        racy = target("racy", "--block", "64")
        self.converse(
            racy,
            ("continue", "race", "thread (32, 0, 0)", "@read"),
            *self.values(t=32, **{"out[32]": 0, "out[31]": 31}),
            "watch seen[0]@2",
            ("reverse-continue", "element 1", "thread (1, 0, 0)", "@raced"),
            "delete",
            ("continue", "race", "@read"),
            ("next 2", "The block has exited"),
            ("reverse-continue", "race", "@read"),
            ("continue", "with status 0"),
            status=1,
        )
        self.converse((*racy, "--no-check"), ("continue", "with status 0"))

    def test_a_deadlock(self):
        self.converse(
            target("handoff", "--grid", "2", "--block", "1", args="out,9"),
            ("continue", "deadlock", "@waited"),
            ("block 1", "giver=9"),
            status=1,
        )

    def test_the_manual_shows_what_happens(self):
        page = (SOURCE / "docs" / "debug.md").read_text()
        shown = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL)).partition("\n")[2]
        commands = re.findall(r"^\(simtlab\) (.*)", shown, re.MULTILINE)
        self.assertEqual(self.converse((SOURCE / "docs" / "debug" / "sum.yaml",), *commands).stdout, shown)
        listed = self.converse(shapes(), "help").stdout.partition("help\n")[2].partition("\n\n")[0]
        names = re.findall(r"^(?:info )?[a-z-]+", listed, re.MULTILINE)
        self.assertEqual([name for name in names if f"`{name}" not in page], [])


class Input(Session):
    def test_mistakes_are_told_and_the_script_goes_on(self):
        mistakes = {
            "frobnicate": "is not a command",
            "re": "could be reverse-continue,",
            "print nothing": "there is no 'nothing' here",
            "print points[0].z": "Point has no member 'z'",
            "print out[128]": "0 bytes past the end of buffer 'out'",
            "print 1 +": "expected a value",
            "print 1 / 0": "division by zero",
            "print " + "(" * 500: "may nest",
            "print/q 1": "a format is",
            "break 9999": "kernels.cu has no code from line 9999 on",
            "break 34 when": "expected 'block'",
            "delete 7": "not the number of a breakpoint",
            "lane 32": "from 0 to 31",
            "block 2": "from 0 to 1",
            "next 0": "1 or more",
            "up": "outermost",
            "watch out[0]@100000": "from 1 to 65536 bytes",
            "x/4d @shared 512": "cannot read shared memory",
        }
        done = self.converse(shapes(), *mistakes, *self.values(n=128), status=2)
        for number, fragment in enumerate(mistakes.values(), 1):
            self.assertRegex(done.stderr, f"script:{number}: error: .*{re.escape(fragment)}")

    def test_scripts_options_and_stdin_in_order(self):
        self.write("odd", b"\xef\xbb\xbf# comment\r\n\r\n  NEXT  \r\n")
        argv = [SIMTLAB, "debug", "-x", "odd", "-ex", "p i + 1", *shapes()]
        done = subprocess.run(argv, cwd=self.folder, input=b"n\n\np colour", capture_output=True, check=True)
        self.assertRegex(done.stdout.decode(), r"(?s)i \+ 1 = 1\n.*colour = BLUE\n$")
        self.assert_refused(["debug", "-x", "missing", *shapes()], "missing")

    def test_damaged_dwarf_is_no_error(self):
        head, mark, tail = (FOLDER / "nvcc.ptx").read_text().partition(".section")
        lines = tail.splitlines()
        for start in range(0, 97, 8):
            damaged = [
                ".b8 255" if i % 97 == start and text.startswith(".b8") else text for i, text in enumerate(lines)
            ]
            path = self.write("damaged.ptx", head + mark + "\n".join(damaged))
            commands = [word for command in ("next 9", "info locals", "bt", "continue") for word in ("-ex", command)]
            self.assertIn("with status 0", self.simtlab("debug", "--batch", *commands, path, *shapes()[1:]).stdout)


class Programs(Session):
    def program(self, kernel, rest="", threads=2):
        self.write(
            "app.py",
            f"""
            import sys
            sys.path.insert(0, {str(SOURCE / "tests" / "e2e")!r})
            from driver_client import *
            start()
            out = upload(0, 0)
            launch(function({kernel!r}, load((DATA / "debug" / "nvcc.ptx").read_bytes())), out, threads={threads})
            print(download(out, 2))
            {rest}
            """,
        )
        return ("--", *python_command("app.py"))

    def test_a_program_keeps_its_stdin_and_status(self):
        argv = [SIMTLAB, "debug", *self.program("recursive", "sys.exit(int(input()))")]
        commands = b"break factorial if n == 2\ncontinue\ncontinue\n42\n"
        done = subprocess.run(argv, cwd=self.folder, input=commands, capture_output=True, check=False)
        self.assertEqual(done.returncode, 42, done.stderr)
        self.assertRegex(done.stdout.decode(), r"(?s)factorial \(n=2\).*\[1, 2\]\n")

    def test_quit_ends_a_program(self):
        done = self.converse(self.program("recursive"), "next")
        self.assertNotIn("[0, 0]", done.stdout)
        self.assertNotIn("signal", done.stdout + done.stderr)

    def on_terminal(self, args, *exchanges):
        """Types each text once the one before it has been shown."""
        child, terminal = pty.fork()
        if child == 0:
            os.chdir(self.folder)
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.alarm(TIMEOUT_SECONDS)
            os.execve(SIMTLAB, [str(word) for word in (SIMTLAB, "debug", *args)], {**os.environ, "TERM": "xterm"})
        shown, at = "", 0
        # Linux ends a terminal's output with EIO.
        with contextlib.suppress(OSError):
            for awaited, typed in [*exchanges, ("the end", "")]:
                while not (found := re.compile(awaited, re.DOTALL).search(shown, at)):
                    shown += os.read(terminal, 4096).decode()
                at = found.end()
                os.write(terminal, typed.encode())
        status = os.waitpid(child, 0)[1]
        os.close(terminal)
        self.assertEqual((status, awaited), (0, "the end"), shown)

    def test_editing_on_a_terminal(self):
        prompt = ".*?" + re.escape(PROMPT)
        self.on_terminal(
            shapes(),
            (prompt, "n\r"),
            ("// second" + prompt, "\r"),
            ("Colour colour" + prompt, "pri\tdig\t\r"),
            ("digits = {0, 0, 0}" + prompt, "quit\x03"),
            (prompt, "\x1b[A[1]\r"),
            (r"digits\[1\] = 0" + prompt, "info l\t"),
            ("info locals.*info lanes" + prompt, "\x15\x04"),
        )

    def test_ctrl_c_stops_the_kernel_and_not_the_program(self):
        prompt = ".*?" + re.escape(PROMPT)
        for args in (target("endless", "--block", "1"), self.program("endless", threads=1)):
            self.on_terminal(
                args,
                (prompt, "continue\r"),
                (r"\nstarted", "\x03"),
                ("Interrupted" + prompt, "p blockDim.y + 41\r"),
                ("= 42" + prompt, "q\r"),
            )


if __name__ == "__main__":
    unittest.main()
