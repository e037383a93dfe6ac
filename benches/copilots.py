"""xchat beside other copilots, all against one loopback server that answers at once."""

import contextlib
import json
import multiprocessing
import re
import shutil
import socket
import statistics
import subprocess
import tempfile
from pathlib import Path

from measure import XCHAT, environment, from_conda, from_pypi, median_times

ANSWER = "ls -lS"
REQUEST = "put the wombat files in order of weight"


def serve(listener, largest):
    """Notes the size of the largest request, and never parses one, so that it costs every client the same."""
    head = {"id": "1", "created": 1, "model": "m"}
    usage = {"prompt_tokens": 9, "completion_tokens": 3, "total_tokens": 12}
    message = {"role": "assistant", "content": ANSWER}
    whole = json.dumps(head | {"object": "chat.completion", "choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "usage": usage})
    chunks = [{"choices": [{"index": 0, "delta": message}]}, {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "usage": usage}]
    stream = "".join(f"data: {json.dumps(head | {'object': 'chat.completion.chunk'} | chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"
    while True:
        with listener.accept()[0] as client, client.makefile("rb") as reader:
            headers = b"".join(iter(lambda: reader.readline().strip(), b""))
            length = re.search(rb"(?i)content-length: (\d+)", headers)
            body = reader.read(int(length[1]) if length else 0)
            largest.value = max(largest.value, len(body))
            kind, text = ("text/event-stream", stream) if b'"stream":true' in body or b'"stream": true' in body else ("application/json", whole)
            client.sendall(f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {len(text)}\r\nConnection: close\r\n\r\n{text}".encode())


@contextlib.contextmanager
def world():
    """A home in which every copilot is set up for the server, and a folder to work in."""
    with tempfile.TemporaryDirectory() as home, socket.create_server(("127.0.0.1", 0)) as listener:
        largest = multiprocessing.Value("q", 0)
        server = multiprocessing.get_context("fork").Process(target=serve, args=(listener, largest), daemon=True)
        server.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        for path, text in {
            ".config/xchat/config.ini": f"[default]\nbase_url = {url}\nmodels = m\n",
            ".config/aichat/config.yaml": f"model: here:m\nsave: true\ncompress_threshold: 0\nclients:\n- type: openai-compatible\n  name: here\n  api_base: {url}\n  models:\n  - name: m\n",
            ".config/mods/mods.yml": f"default-model: m\ndefault-api: here\nmax-input-chars: 9999\napis:\n  here:\n    base-url: {url}\n    api-key: k\n    models:\n      m: {{}}\n",
            ".config/io.datasette.llm/extra-openai-models.yaml": f"- model_id: m\n  model_name: m\n  api_base: {url}\n",
            ".config/shell_gpt/.sgptrc": f"OPENAI_API_KEY=k\nAPI_BASE_URL={url}\nDEFAULT_MODEL=m\n",
            "work/notes.txt": "notes\n",
        }.items():
            Path(home, path).parent.mkdir(parents=True, exist_ok=True)
            Path(home, path).write_text(text)
        how = {"env": environment(home) | {"SHELL": shutil.which("bash"), "TMPDIR": home}, "cwd": Path(home, "work")}
        yield how, largest
        server.terminate()


def compare(title, ours, peers, runs, how, answer=ANSWER):
    """The first peer is run by turns with xchat, and the slow ones a few times afterwards."""
    for command in [ours, *peers.values()]:
        printed = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, **how)
        assert answer in printed.stdout, (command, printed)
    first, *others = peers.values()
    taken, *times = median_times([ours, first], runs, **how) + median_times(others, 5, **how)
    print(f"{title}: {taken:.1f} ms, median of {runs}")
    for name, peer in zip(peers, times):
        print(f"  {name:10}{peer:7.1f} ms, ratio {taken / peer:.3f}")
    return taken


def commit_all(how: dict) -> None:
    subprocess.run("git init -q && git add . && git -c user.name=a -c user.email=a@b.c commit -qm one", shell=True, check=True, **how)


def in_a_repository(ours, peer, how):
    commit_all(how)
    compare("  The same in a git repository", ours, {"aichat": peer}, 100, how)


def ask():
    aichat, meter = from_conda("aichat"), from_conda("time")
    peers = {"aichat": [aichat, "hello"], "mods": [from_conda("mods"), "hello"], "llm": [from_pypi("llm", "llm"), "-m", "m", "hello"]}
    with world() as (how, _):
        compare("ask, transcript saved", [XCHAT, "ask", "hello"], peers, 100, how)
        peak = lambda command: int(subprocess.run([meter, "-f", "%M", *command], stdin=subprocess.DEVNULL, capture_output=True, **how).stderr.split()[-1]) / 1024
        ours, peer = (statistics.median(peak(command) for _ in range(9)) for command in ([XCHAT, "ask", "hello"], peers["aichat"]))
        print(f"  Peak memory {ours:.1f} MB; aichat {peer:.1f} MB, ratio {ours / peer:.2f}")
        in_a_repository([XCHAT, "ask", "hello"], peers["aichat"], how)


def cmd():
    peers = {"aichat": [from_conda("aichat"), "-e", REQUEST], "shell_gpt": [from_pypi("shell-gpt", "sgpt", also=["click"]), "--shell", "--no-interaction", "--no-cache", REQUEST]}
    with world() as (how, _):
        compare("cmd --print, with context and check", [XCHAT, "cmd", "--print", REQUEST], peers, 100, how)
        in_a_repository([XCHAT, "cmd", "--print", REQUEST], peers["aichat"], how)


def long():
    text = "A line of about the usual length, with <marks> & \"quotes\" in it.\n" * 15 + "The end of it all."
    with world() as (how, largest):
        home, times = Path(how["env"]["HOME"]), []
        ours = [XCHAT, "-x", "long.xml", "-m", "hello"]
        for count in [5_000, 50_000]:
            roles = ["user", "assistant"] * (count // 2)
            (home / "work/long.xml").write_text("<chat>" + "".join(f"<{role}><![CDATA[\n{text}\n]]></{role}>\n" for role in roles) + "</chat>")
            largest.value = 0
            times += median_times([ours], 5, **how)
            assert largest.value > count * len(text)
            if count == 5_000:
                (home / ".config/aichat/sessions").mkdir()
                (home / ".config/aichat/sessions/long.yaml").write_text("model: here:m\nmessages:\n" + "".join(f"- role: {role}\n  content: {json.dumps(text)}\n" for role in roles))
                peer = [from_conda("aichat"), "--session", "long", "--save-session", "hello"]
                largest.value = 0
                median_times([peer], 1, **how)
                assert largest.value > count * len(text)
                compare("One turn on 5,000 messages of 1 KB, all sent", ours, {"aichat": peer}, 15, how)
    print(f"  On 50,000 messages {times[1]:.0f} ms, which is {times[1] / times[0]:.1f} times as long")


def init():
    with world() as (how, _):
        compare("init bash", [XCHAT, "init", "bash"], {"zoxide": [from_conda("zoxide"), "init", "bash"]}, 300, how, "PROMPT_COMMAND")


ALL = [ask, cmd, long, init]
