#!/usr/bin/env python3
"""Types at a real bash in tmux, and saves what it shows as the READMEs' animations. No model takes part.

    scripts/record.py [BINARY]
"""

import html
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COLUMNS, ROWS, CELL, LINE, MARGIN = 88, 24, 8.45, 19, 14
COLOURS = {"1": "font-weight:bold", "2": "opacity:.65", "31": "fill:#ff7b72", "32": "fill:#7ee787", "33": "fill:#e3b341", "36": "fill:#79c0ff"}
# What is typed, the key after it, and how the last line then starts.
Step = tuple[str, str, str]
Frame = tuple[str, float]


def steps(request: str, question: str, yes: str, undo_question: str) -> list[Step]:
    return [
        (request, "C-g", question),
        (yes, "Enter", "$ find"),
        ("", "Enter", "$"),
        ("xchat undo", "Enter", undo_question),
        ("y", "Enter", "$"),
        ("mkdir backup/2026/logs", "Enter", "$"),
        ("", "C-g", "$ mkdir -p"),
    ]


def record(binary: Path, locale: str, script: list[Step]) -> list[Frame]:
    # The shell still writes there as it ends.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        logs = Path(home, "site/logs")
        logs.mkdir(parents=True)
        for day in (1, 2, 3):
            (logs / f"day{day}.log").write_bytes(bytes(400_000))
            os.utime(logs / f"day{day}.log", (0, time.time() - 86_400 * (90 - 30 * day + 1)))
        Path(home, ".bashrc").write_text("PS1='$ '\neval \"$(xchat init bash)\"\n")
        env = {"HOME": home, "XDG_RUNTIME_DIR": home, "PATH": f"{binary.parent}:/usr/bin:/bin", "LANG": locale, "LC_CTYPE": "C.UTF-8"}

        def tmux(*words: str) -> str:
            return subprocess.run(["tmux", "-u", "-S", f"{home}/socket", "-f", "/dev/null", *words], env=env, capture_output=True, text=True, check=True).stdout

        def settled(before: str, start: str) -> str:
            deadline = time.monotonic() + 30
            while (now := tmux("capture-pane", "-p").rstrip()) == before or not now.rsplit("\n", 1)[-1].startswith(start):
                assert time.monotonic() < deadline, now
                time.sleep(0.05)
            time.sleep(0.2)
            return tmux("capture-pane", "-pe")

        tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), "-c", str(logs.parent), "bash")
        try:
            frames = [(settled("", "$"), 0.6)]
            for text, key, start in script:
                for piece in re.findall(r"[ -~]{1,6}|.{1,2}", text):
                    before = tmux("capture-pane", "-p").rstrip()
                    tmux("send-keys", "-l", piece)
                    frames.append((settled(before, ""), 0.18))
                before = tmux("capture-pane", "-p").rstrip()
                frames.append((frames.pop()[0], 1.0))
                tmux("send-keys", key)
                frames.append((settled(before, start), 3.5 if key == "C-g" else 1.2))
            return frames
        finally:
            tmux("kill-server")


def spans(row: str) -> str:
    pieces, codes = [], []
    for sequence, text in re.findall(r"(?:\x1b\[([\d;]*)m)?([^\x1b]*)", row):
        for code in filter(None, sequence.split(";")):
            codes = [it for it in codes if code != "0" and not (code[0] == "3" == it[0])] + [code]
        style = ";".join(COLOURS[code] for code in codes if code in COLOURS)
        pieces.append(f'<tspan style="{style}">{html.escape(text)}</tspan>' if style and text else html.escape(text))
    return "".join(pieces)


def animation(frames: list[Frame]) -> str:
    """Each row is drawn once, and is visible for as long as it stood on the screen."""
    total, now, periods = sum(seconds for _, seconds in frames), 0.0, {}
    for screen, seconds in frames:
        for row in enumerate(screen.splitlines()):
            times = periods.setdefault(row, [])
            times[:] = [*times[:-1], now + seconds] if times[-1:] == [now] else [*times, now, now + seconds]
        now += seconds
    texts = []
    for (number, row), times in periods.items():
        if row.strip():
            keys = ";".join(f"{min(at / total, 1):.4f}" for at in [0, *times])
            values = ";".join(["hidden"] + ["visible", "hidden"] * (len(times) // 2))
            still = "visible" if times[-1] == now else "hidden"
            change = f'<animate attributeName="visibility" dur="{total:.1f}s" repeatCount="indefinite" calcMode="discrete" keyTimes="{keys}" values="{values}"/>'
            texts.append(f'<text x="{MARGIN}" y="{MARGIN + LINE * (number + 0.8):.0f}" visibility="{still}" xml:space="preserve">{spans(row)}{change}</text>\n')
    width, height = round(COLUMNS * CELL + 2 * MARGIN), ROWS * LINE + 2 * MARGIN
    look = 'font-family="Menlo,Consolas,DejaVu Sans Mono,monospace" font-size="14" fill="#e6edf3"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" {look}>\n<rect width="100%" height="100%" rx="8" fill="#0d1117"/>\n{"".join(texts)}</svg>\n'


def main() -> None:
    binary = Path(sys.argv[1] if sys.argv[1:] else ROOT / "target/release/xchat").resolve()
    for name, locale, script in [
        ("demo.svg", "C.UTF-8", steps("delete logs older than 30 days", "Put it on", "yes", "Undo it")),
        ("demo.zh-CN.svg", "zh_CN.UTF-8", steps("删除30天前的日志", "要放到", "确认", "要撤销")),
    ]:
        (ROOT / "docs" / name).write_text(animation(record(binary, locale, script)))


main()
