"""Each feature of xchat, beside the nearest thing that does a part of its job."""

import itertools
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer, ThreadingHTTPServer
from pathlib import Path

from measure import (
    XCHAT,
    Repl,
    Terminal,
    environment,
    from_conda,
    from_pypi,
    median_times,
)

GIGABYTE = "yes a line of output | head -c 1000000000"
PROMPTS = 1000
LONG_HISTORY = "HISTSIZE=200000 HISTFILESIZE=200000; seq -f 'git commit -m step%g' 100000 >~/.bash_history"


def turn(tool_command=None, piped_command=None, arguments=("-y", "ask", "go")):
    """Seconds, peak megabytes and last request of one xchat, against a server that answers at once."""
    peaks, requests = [], []
    call = {"id": "1", "function": {"name": "shell", "arguments": json.dumps({"command": tool_command})}}

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(self.rfile.read(int(self.headers["content-length"])).decode())
            status = Path(f"/proc/{xchat.pid}/status").read_text()
            peaks.append(int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024)
            message = {"tool_calls": [call]} if tool_command and len(peaks) == 1 else {"content": "done"}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode())

        def log_message(self, *_):
            pass

    with tempfile.TemporaryDirectory() as home, HTTPServer(("127.0.0.1", 0), Model) as server:
        env = environment(home) | {"OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1"}
        Path(home, ".xml_chat.ini").write_text("[safety]\ntool_timeout = 3\n")
        feeder = subprocess.Popen(piped_command or ":", shell=True, stdout=subprocess.PIPE)
        started = time.perf_counter()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        xchat = subprocess.Popen([XCHAT, *arguments], env=env, cwd=home, stdin=feeder.stdout, **quiet)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        assert xchat.wait() == 0
        seconds = time.perf_counter() - started
        server.shutdown()
        feeder.wait()
    return seconds, peaks[-1], requests[-1]


def limits():
    started = time.perf_counter()
    subprocess.run(f"{GIGABYTE} | cat >/dev/null", shell=True, check=True)
    print(f"cat passes 1 GB on in {time.perf_counter() - started:.2f} s. With tool_timeout = 3:")
    for name, arguments in [
        ("a plain turn", {}),
        ("a tool prints 1 GB", {"tool_command": GIGABYTE}),
        ("a tool prints 1 GB with no line break", {"tool_command": "head -c 1000000000 /dev/zero"}),
        ("a tool prints for ever", {"tool_command": "yes"}),
        ("a tool leaves a child running", {"tool_command": "sleep 600 & echo started"}),
        ("1 GB is piped in", {"piped_command": GIGABYTE}),
    ]:
        seconds, megabytes, _ = turn(**arguments)
        print(f"  {name:40}{seconds:6.2f} s {megabytes:5.1f} MB")


def prompt_times(shell, rc_file, rcs, term="dumb"):
    """Median microseconds from Enter to the next prompt with each start-up file, taken by turns."""
    terminals = [Terminal([shell], rc_file, rc, term) for rc in rcs]
    rounds = [[terminal.time_until(b"\n.*ready>", b"true %d\r" % n) for terminal in terminals] for n in range(PROMPTS)]
    for terminal in terminals:
        terminal.close()
    return [statistics.median(times) * 1e6 for times in zip(*rounds)]


def prompts():
    print(f"Added to each prompt, median of {PROMPTS}:")
    true = shutil.which("true")
    for shell, rc_file, base, hooks, process in [
        ("bash", ".bashrc", "PS1='ready>' HISTCONTROL=ignoreboth", 'eval "$(xchat init bash)"', f"PROMPT_COMMAND={true}"),
        ("bash", ".bashrc", f"PS1='ready>' HISTCONTROL=ignoreboth; {LONG_HISTORY}", 'eval "$(xchat init bash)"', f"PROMPT_COMMAND={true}"),
        ("zsh", ".zshrc", "PS1='ready>'", 'eval "$(xchat init zsh)"', f"precmd() {{ {true}; }}"),
        (
            "fish",
            ".config/fish/config.fish",
            "function fish_prompt; printf 'ready>'; end",
            "xchat init fish | source",
            f"function p --on-event fish_postexec; {true}; end",
        ),
    ]:
        bare, ours, peer = prompt_times(shell, rc_file, [f"{base}\n{line}\n" for line in ("", hooks, process)])
        ours, peer = ours - bare, peer - bare
        print(f"  {shell:5} hooks {ours:5.0f} µs, one trivial process {peer:5.0f} µs, ratio {ours / peer:.2f}", "with 100,000 lines of history" * (LONG_HISTORY in base))


def backlog() -> None:
    times = []
    for _ in range(3):
        shell = Terminal(["bash"], ".bashrc", "PS1='ready>'; eval \"$(xchat init bash)\"; cd")
        record = "printf '\\036bash\\0%s\\0%s\\0%s\\0%s\\0%s\\0' 0 1 ~ \"git commit -m 'step $n' src/$n.c\" $EPOCHSECONDS"
        shell.time_until(b"\n.*ready>", f"for n in {{1..20000}}; do {record}; done >>$XCHAT_SHELL_DIR/journal\r".encode())
        times.append([shell.time_until(b"\ndf.*ready>", b"xchat cmd --print show disk usage\r") * 1000 for _ in range(2)])
        shell.close()
    first, second = map(statistics.median, zip(*times))
    print(f"After 20,000 commands, the first call takes {first:.0f} ms and the next {second:.0f} ms. Median of 3.")


def explain():
    lines = ["find . -type f -name '*.log' -mtime +7 -exec gzip -9 {} +", "git log --oneline -5 | sort -k2,2r | tar -czf a.tgz -T -"]
    with tempfile.TemporaryDirectory() as home:
        commands = [["man", "find"]] + [[XCHAT, "explain", "--offline", "--shell", "bash", line] for line in lines]
        peer, *ours = median_times(commands, 30, env=environment(home))
    print(f"man find takes {peer:.1f} ms. With a warm cache, explain --offline:")
    for line, taken in zip(lines, ours):
        print(f"  {taken:5.1f} ms, ratio {taken / peer:.2f}: {line}")


def proxy():
    print("Under bash, median of 7 floods of 50 MB and of 1000 keys:")
    with tempfile.NamedTemporaryFile() as flood:
        flood.write(b"a line of output, about as long as most of them are\n" * (50_000_000 // 52))
        flood.flush()
        hooks = "PS1='ready>'; eval \"$(xchat init bash %s)\"\n"
        terminals = {
            "no relay": Terminal(["bash"], ".bashrc", hooks % "", "vt100"),
            "script": Terminal(["script", "-q", "-c", "bash", "/dev/null"], ".bashrc", hooks % "", "vt100"),
            "proxy": Terminal(["bash"], ".bashrc", hooks % "--capture", "vt100"),
        }
        assert os.readlink(f"/proc/{terminals['proxy'].pid}/exe") == str(XCHAT)
        keys = f"cat {flood.name}\r".encode()
        rounds = [[terminal.time_until(b"are\r\n[^\n]*ready>$", keys) for terminal in terminals.values()] for _ in range(7)]
    speeds = dict(zip(terminals, (50 / statistics.median(times) for times in zip(*rounds))))
    for name, terminal in terminals.items():
        echoes = [terminal.time_until(*((b"x", b"x") if n % 2 == 0 else (b"\x08", b"\x7f"))) for n in range(1000)]
        print(f"  {name:9}{speeds[name]:5.0f} MB/s, ratio to script {speeds[name] / speeds['script']:.2f}; echo {statistics.median(echoes) * 1e6:3.0f} µs")
        terminal.close()
    plain, captured = prompt_times("bash", ".bashrc", [hooks % flag for flag in ("", "--capture")], "vt100")
    print(f"  Capture adds {captured - plain:.0f} µs to each prompt.")


def write_log(file):
    """Writes 1 GB with one FATAL line in its middle, and returns the count of each common error."""
    pick = random.Random(1)
    errors = {"timeout talking to db": 0, "connection refused by upstream": 0}
    lines = []
    for number in range(100_000):
        stamp = f"2026-03-01T10:{number % 60:02}:{pick.randrange(60):02}.{pick.randrange(1000):03}Z"
        if pick.random() < 0.02:
            error = pick.choice(list(errors))
            errors[error] += 1
            lines.append(f"{stamp} ERROR [worker-{pick.randrange(16)}] {error} after {pick.randrange(9000)} ms\n")
        else:
            path = pick.choice(["users", "orders", "carts"])
            lines.append(f"{stamp} INFO [worker-{pick.randrange(16)}] GET /api/{path}/{pick.randrange(10**6)} served in {pick.randrange(900)} ms id={pick.getrandbits(64):016x}\n")
    block = "".join(lines).encode()
    blocks = 1_000_000_000 // len(block) + 1
    for index in range(blocks):
        file.write(block + (b"2026-03-01T10:30:00.000Z FATAL ledger checksum mismatch\n" if index == blocks // 2 else b""))
    file.flush()
    return {error: count * blocks for error, count in errors.items()}


def digest():
    with tempfile.NamedTemporaryFile() as log:
        counts = write_log(log)
        megabytes = os.path.getsize(log.name) / 1e6
        (peer,) = median_times([["md5sum", log.name]], 1)
        print(f"A log of {megabytes:.0f} MB, which md5sum reads at {megabytes / peer * 1000:.0f} MB/s. Median of 3:")
        for name, how in [("--file", {"arguments": ["analyze", "--file", log.name]}), ("a pipe", {"arguments": ["analyze"], "piped_command": f"cat {log.name}"})]:
            seconds, peak, request = sorted(turn(**how) for _ in range(3))[1]
            assert "FATAL ledger checksum mismatch" in request
            assert all(re.search(rf"\[{count} times[^\\]*{error}", request) for error, count in counts.items())
            print(f"  {name:7}{megabytes / seconds:5.0f} MB/s, {peak:.1f} MB; the FATAL line and the exact counts were sent")


def fix():
    # It needs modules that Python 3.12 dropped.
    thefuck = from_pypi("thefuck", "thefuck", "python3.11")
    print("An offline fix, median of 10:")
    for line, status in [("gti status", 127), ("git stauts", 1), ("mkdir a/b/c", 1)]:
        with tempfile.TemporaryDirectory() as home:
            env = environment(home) | {"TF_SHELL": "bash", "SHELL": shutil.which("bash")}
            output = subprocess.run(["bash", "-c", f"{line} 2>&1"], cwd=home, env=env, capture_output=True, text=True).stdout
            record = f'<command by="user" shell="bash" exit="{status}"><line>{line}</line><output>{output}</output></command>'
            Path(home, "past.xml").write_text(f"<chat>{record}</chat>")
            commands = [[XCHAT, "fix", "--print", "--offline", "-x", "past.xml"], [thefuck, "--yes", line]]
            ours, peer = median_times(commands, 10, env=env, cwd=home)
        print(f"  {line:12}{ours:5.1f} ms, thefuck {peer:4.0f} ms, ratio 1/{peer / ours:.0f}")


def offline():
    requests = ["show the last 5 lines of app.log", "count the python files in /srv modified in the last 2 days"]
    with tempfile.TemporaryDirectory() as home:
        commands = [[XCHAT, "--tools"]] + [[XCHAT, "cmd", "--print", request] for request in requests]
        peer, *ours = median_times(commands, 50, env=environment(home), cwd=home)
    print(f"xchat starts and exits in {peer:.1f} ms. An offline answer, checked and saved, median of 50:")
    for request, taken in zip(requests, ours):
        print(f"  {taken:5.1f} ms, ratio {taken / peer:.1f}: {request}")


class Stalling(BaseHTTPRequestHandler):
    """Starts an answer and never ends it, or calls for a command that never ends."""

    def do_POST(self):
        words = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"][-1]["content"]
        call = {"index": 0, "id": "1", "function": {"name": "shell", "arguments": '{"command": "sleep 600"}'}}
        choice = {"delta": {"tool_calls": [call]}, "finish_reason": "stop"} if words.endswith("tool") else {"delta": {"content": "so far "}}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())
        if "finish_reason" not in choice:
            self.rfile.read(1)

    def log_message(self, *_):
        pass


def time_to_prompt(command, env, prompt=b">>> "):
    times = []
    for _ in range(21):
        terminal = Repl(command, env)
        times.append(terminal.until(prompt))
        terminal.close()
    return statistics.median(times)


def repl():
    with tempfile.TemporaryDirectory() as home, ThreadingHTTPServer(("127.0.0.1", 0), Stalling) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = environment(home) | {"OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1"}
        peer = time_to_prompt(["bash", "--norc"], env | {"PS1": ">>> "})
        print(f"A bare bash shows its prompt in {peer:.1f} ms. Median of 21:")
        for scheme in ["http", "https"]:
            taken = time_to_prompt([XCHAT], env | {"OPENAI_BASE_URL": env["OPENAI_BASE_URL"].replace("http", scheme)})
            print(f"  the prompt, for {scheme:6}{taken:5.1f} ms, ratio {taken / peer:.1f}")
        terminal = Repl([XCHAT, "--yes"], env)
        terminal.until(b">>> ")
        for name, mark in [("stream", b"far"), ("tool", b"running")]:
            times = [terminal.until(mark, f"{name}\r".encode()) and terminal.until(b">>> ", b"\x03") for _ in range(21)]
            print(f"  Ctrl-C in a {name:10}{statistics.median(times):5.1f} ms, at most {max(times):.1f} ms")
        terminal.close()
        server.shutdown()


def sessions():
    with tempfile.TemporaryDirectory() as home:
        store = Path(home, ".local/share/xchat/sessions")
        store.mkdir(parents=True)
        for number in range(10_000):
            turns = f"<user>question {number}</user><assistant>{'An answer. ' * 60}</assistant>" * 10
            (store / f"20260101-000000-{number:06x}.xml").write_text(f'<?xml version="1.0"?><chat>{turns}</chat>')
        env = environment(home) | {"OPENAI_BASE_URL": "http://127.0.0.1:1/v1"}
        commands = [["ls", "-t", store], [XCHAT, "session", "list"], [XCHAT, "session", "list", "--all"], [XCHAT, "session", "search", "question 4242"]]
        peer, *ours = median_times(commands, 10, env=env)
        ours.append(time_to_prompt([XCHAT, "--continue"], env))
    print(f"With 10,000 sessions of 7 KB, ls -t takes {peer:.0f} ms. Median of 10:")
    for name, taken in zip(["list", "list --all", "search", "--continue, to the prompt"], ours):
        print(f"  {name:26}{taken:5.0f} ms, ratio {taken / peer:.1f}")


def history() -> None:
    with tempfile.TemporaryDirectory() as home:
        file = Path(home, ".bash_history")
        lines = (f"#{1_700_000_000 + n}\n{'ffmpeg -i' if n % 5000 == 0 else 'git commit -m'} clip{n}.mov\n" for n in range(100_000))
        file.write_text("".join(lines))
        commands = [["grep", "ffmpeg", file], [XCHAT, "history", "ffmpeg"], [XCHAT, "history", "git", "commit"]]
        peer, *ours = median_times(commands, 30, env=environment(home) | {"SHELL": "/bin/bash"})
    print(f"In 100,000 lines of history, grep takes {peer:.1f} ms. Median of 30:")
    for name, taken in zip(["a rare word", "common words"], ours):
        print(f"  {name:14}{taken:5.1f} ms, ratio {taken / peer:.1f}")


def knowledge():
    pick = random.Random(1)
    words = ["".join(pick.choices("bcdfghklmnprstvaeiou", k=pick.randrange(3, 10))) for _ in range(60_000)]
    words += ["".join(chr(0x4E00 + pick.randrange(3000)) for _ in range(4)) for _ in range(10_000)]
    pick.shuffle(words)
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    with tempfile.TemporaryDirectory() as home:
        for number in range(5000):
            text = "\n\n".join(" ".join(pick.choices(words, cum_weights=weights, k=70)) for _ in range(20))
            Path(home, f"kb/{number % 50}").mkdir(parents=True, exist_ok=True)
            Path(home, f"kb/{number % 50}/{number}.md").write_text(text + ("\n\n# Ledger\nRebuild the ledger.\n" if number == 4242 else ""))
        megabytes = sum(file.stat().st_size for file in Path(home).glob("kb/*/*")) / 1e6
        question, how = ["rebuilding", "ledgers", *words[:8]], {"env": environment(home), "cwd": home}
        started = time.perf_counter()
        first = subprocess.run([XCHAT, "context", "--kb", "kb", *question], stdin=subprocess.DEVNULL, capture_output=True, check=True, **how)
        indexing = time.perf_counter() - started
        assert b"Rebuild the ledger." in first.stdout
        peer, bare, ours = median_times([["grep", "-rli", "ledger", "kb"], [XCHAT, "context", *question], [XCHAT, "context", "--kb", "kb", *question]], 15, **how)
        [changed] = median_times([["sh", "-c", f"echo more >>kb/0/0.md; {XCHAT} context --kb kb ledger"]], 15, **how)
        Path(home, "zh").mkdir()
        Path(home, "zh/random.txt").write_text("".join(chr(0x4E00 + pick.randrange(20_000)) for _ in range(20_000_000 // 3)))
        peak = subprocess.run([from_conda("time"), "-f", "%M", XCHAT, "context", "--kb", "zh", "x"], stdin=subprocess.DEVNULL, capture_output=True, check=True, **how)
    print(f"{megabytes:.0f} MB in 5,000 files are indexed in {indexing:.1f} s. grep -rli takes {peer:.0f} ms.")
    print(f"  A question adds {ours - bare:.0f} ms, ratio {(ours - bare) / peer:.2f}, and finds its passage")
    print(f"  After one file has changed, it adds {changed - bare:.0f} ms, ratio {(changed - bare) / peer:.2f}")
    print(f"  Indexing 20 MB of random Chinese characters takes {int(peak.stderr.split()[-1]) / 1024:.0f} MB")


def preview():
    line = "sed -i s/old/new/ notes.txt"
    with tempfile.TemporaryDirectory() as home:
        print("The preview of a small change, saved to the transcript, median of 30:")
        for files in [10, 100_000]:
            folder = Path(home, str(files))
            for number in range(files - 1):
                (folder / str(number // 1000)).mkdir(parents=True, exist_ok=True)
                (folder / str(number // 1000) / str(number)).touch()
            (folder / "notes.txt").write_text("old\n")
            how = {"env": environment(home) | {"SHELL": shutil.which("bash")}, "cwd": folder}
            ours = [XCHAT, "preview", "--json", line]
            report = json.loads(subprocess.run(ours, capture_output=True, check=True, **how).stdout)
            assert report == {"complete": True, "changes": [{"path": "notes.txt", "change": "modified"}]}, report
            bare = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "bash", "-c", "sed s/old/new/ notes.txt"]
            taken, peer = median_times([ours, bare], 30, **how)
            (walk,) = median_times([["find", "-newer", "notes.txt"]], 5, **how)
            print(f"  {files:7,} files{taken:6.1f} ms; bubblewrap alone {peer:.1f} ms, ratio {taken / peer:.1f}; find -newer {walk:.0f} ms")


def guard() -> None:
    print("From Enter to the next prompt, without the guard and with it, by turns:")
    for shell, rc_file, rc in [
        ("bash", ".bashrc", "PS1='ready>'; eval \"$(xchat init bash %s)\"; cd"),
        ("zsh", ".zshrc", "PS1='ready>'; HISTSIZE=100; eval \"$(xchat init zsh %s)\"; cd"),
        ("fish", ".config/fish/config.fish", "function fish_prompt; printf 'ready>'; end; xchat init fish %s | source; cd"),
    ]:
        terminals = [Terminal([shell], rc_file, rc % flag, "vt100") for flag in ("", "--guard")]
        for line, files, runs in [("ls", 0, 300), ("rm d/0/0", 1, 100), ("rm -r d", 10_000, 5)]:
            times: list[list[float]] = [[], []]
            for _, (terminal, taken) in itertools.product(range(runs), zip(terminals, times)):
                for number in range(files):
                    Path(terminal.home.name, f"d/{number // 100}").mkdir(parents=True, exist_ok=True)
                    Path(terminal.home.name, f"d/{number // 100}/{number}").write_text("some text\n")
                os.sync()
                terminal.time_until(b"done\r\n.*ready>", b"printf 'do%s\\n' ne\r")
                taken.append(terminal.time_until(b"done\r\n.*ready>", f"{line}; printf 'do%s\\n' ne\r".encode()) * 1000)
            bare, ours = map(statistics.median, times)
            print(f"  {shell:5}{line:9}{bare:7.2f} ms, guarded {ours:7.2f} ms, adds {ours - bare:6.2f} ms, ratio {ours / bare:.2f}")
        home = terminals[1].home.name
        subprocess.run([XCHAT, "undo", "--yes"], env=environment(home), cwd=home, capture_output=True, check=True)
        assert len(list(Path(home).glob("d/*/*"))) == 10_000
        for terminal in terminals:
            terminal.close()


ALL = [prompts, backlog, guard, limits, explain, proxy, digest, fix, offline, repl, sessions, history, knowledge, preview]
