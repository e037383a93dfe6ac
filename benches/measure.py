"""What the benchmarks share: the binary, peers, scratch homes, and ways to take a time."""

import os
import pty
import re
import shutil
import statistics
import subprocess
import tempfile
import termios
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
XCHAT = ROOT / "target/release/xchat"


def environment(home):
    return {
        "HOME": home,
        "XDG_RUNTIME_DIR": home,
        "PATH": f"{XCHAT.parent}:{os.environ['PATH']}",
        "TERM": "dumb",
        "LANG": "C.UTF-8",
    }


class Terminal:
    """A program on a pty, in a scratch home that holds one start-up file."""

    def __init__(self, command, rc_file, rc, term="dumb"):
        self.home = tempfile.TemporaryDirectory()
        home = self.home.name
        Path(home, ".cache/fish/generated_completions").mkdir(parents=True)
        Path(home, ".local/share/fish/generated_completions").mkdir(parents=True)
        Path(home, rc_file).parent.mkdir(parents=True, exist_ok=True)
        Path(home, rc_file).write_text(rc)
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            os.execvpe(command[0], command, environment(home) | {"TERM": term})
        self.time_until(b"ready>", b"")

    def time_until(self, mark, keys):
        started, seen = time.perf_counter(), b""
        os.write(self.fd, keys)
        while not re.search(mark, seen, re.DOTALL):
            seen = seen[-200:] + os.read(self.fd, 1 << 20)
        return time.perf_counter() - started

    def close(self):
        os.write(self.fd, b"exit\r")
        os.waitpid(self.pid, 0)
        os.close(self.fd)
        self.home.cleanup()


class Repl:
    """A program on a pty that says where its cursor is."""

    def __init__(self, command, env):
        self.pty, child = pty.openpty()
        termios.tcsetwinsize(child, (50, 100))
        self.started = time.perf_counter()
        self.process = subprocess.Popen(["setsid", "-c", *command], stdin=child, stdout=child, stderr=child, env=env | {"TERM": "xterm"}, cwd=env["HOME"])
        os.close(child)

    def until(self, mark, keys=b""):
        """Milliseconds until `mark` shows, from the keys or else from the start."""
        started, seen = time.perf_counter() if keys else self.started, b""
        os.write(self.pty, keys)
        while mark not in seen:
            seen += (piece := os.read(self.pty, 1 << 16))
            os.write(self.pty, b"\x1b[1;1R" * piece.count(b"\x1b[6n"))
        return (time.perf_counter() - started) * 1000

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.pty)


def from_conda(name, package=None):
    place = ROOT / "target/bench-tools" / name
    if not (place / "bin" / name).exists():
        conda = next(filter(shutil.which, ["micromamba", "mamba", "conda"]), "micromamba")
        subprocess.run([conda, "create", "--quiet", "--yes", "--prefix", place, "--channel", "conda-forge", package or name], check=True)
    return place / "bin" / name


def from_pypi(package, program, python="python3", also=()):
    place = ROOT / "target/bench-tools" / package
    if not (place / "bin" / program).exists():
        subprocess.run([python, "-m", "venv", place], check=True)
        subprocess.run([place / "bin/pip", "install", "--quiet", package, *also], check=True)
    return place / "bin" / program


def median_times(commands, runs, **how):
    """Median milliseconds of each whole process, run by turns, after one run that warms the caches."""
    times = [[] for _ in commands]
    for _ in range(runs + 1):
        for command, taken in zip(commands, times):
            started = time.perf_counter()
            subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True, **how)
            taken.append((time.perf_counter() - started) * 1000)
    return [statistics.median(taken[1:]) for taken in times]
