"""How much of a labelled set is masked, by piping each case to `xchat context`."""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from measure import ROOT, XCHAT, environment


def sent(text: str, home: str, xchat: Path) -> str:
    """What would go to a model, with `text` piped in."""
    done = subprocess.run(
        [xchat, "context", "--json", "look"],
        input=text.encode(),
        env=environment(home),
        cwd=home,
        capture_output=True,
        check=True,
        start_new_session=True,
    )
    message = json.loads(done.stdout)["messages"][-1]["content"]
    return message.split('source="piped input"')[1]


def is_readable(secret: str, shown: str, text: str) -> bool:
    """Whether it is left whole, or any stretch of it that nothing else in the case holds."""
    rest = text.replace(secret, "")
    stretches = [secret[at : at + 8] for at in range(len(secret) - 7)]
    return secret in shown or any(it in shown and it not in rest for it in stretches)


def score(file: Path, xchat: Path = XCHAT) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as home:
        for line in file.read_text().splitlines():
            case = json.loads(line)
            text, made = case["text"], case["made"]
            shown = sent(text, home, xchat)
            missed = [it for it in case["secrets"] if is_readable(it, shown, text)]
            hidden = [it for it in case["harmless"] if shown.count(it) < text.count(it)]
            for name, items in [
                ("secrets", case["secrets"]),
                ("missed", missed),
                ("harmless", case["harmless"]),
                ("hidden", hidden),
            ]:
                counts[made, name] += len(items)
                counts["all", name] += len(items)
            for label, items in [("missed", missed), ("wrongly masked", hidden)]:
                for item in items:
                    row = next(it for it in text.splitlines() if item.splitlines()[0] in it)
                    print(f"  {label} ({case['source']}): {item[:40]!r} in {row[:140]!r}", file=sys.stderr)
    for made in ["all", "run", "written"]:
        secrets, harmless = counts[made, "secrets"], counts[made, "harmless"]
        print(
            f"{file.stem}, {made}: {secrets - counts[made, 'missed']} of {secrets} secrets masked, "
            f"{counts[made, 'hidden']} of {harmless} look-alikes wrongly masked"
        )


def masking() -> None:
    for file in sorted((ROOT / "benches/sets").glob("masking*.jsonl")):
        score(file)


ALL = [masking]
