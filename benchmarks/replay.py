"""Shows that replay's memory does not grow with the mbox.

    python benchmarks/replay.py [SMALL LARGE]

replays two shuffled, Takeout-style files (1,000 and 10,000 messages, half of them from customers) with the real
model, each in a process of its own, and prints one JSON object.
"""

import json
import os
import random
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path
from tempfile import TemporaryDirectory

COMMAND = str(Path(sys.executable).with_name("auto-csr"))
SHOP = "support@harborgoods.example"
MAIL = [
    ("ben@mail.example", "Where is my order ORD-1002? I have waited {n} hours."),
    ("ada@mail.example", "I would like to return the tee from ORD-1001. It is {n} mm too wide."),
    ("visitor{n}@mail.example", "Do you ship to district {n} in Lisbon?"),
    ("dev@mail.example", "Both mugs in ORD-1004 are chipped, see photo {n}. Please refund them."),
]
# Quoted history, which gives the file its bulk.
HISTORY = "> An earlier line of this conversation, quoted in full by the mail client.\n" * 60


def message(number: int, start: datetime) -> str:
    thread, by_staff = divmod(number, 2)
    customer, text = (part.format(n=thread) for part in MAIL[thread % len(MAIL)])
    checked = "" if by_staff else "Authentication-Results: mx.google.com; dmarc=pass header.from=mail.example\n"
    return (
        f"From {number}@xxx Mon Jan 01 00:00:00 +0000 2024\nX-GM-THRID: {thread + 1}\n{checked}"
        f"From: {SHOP if by_staff else customer}\nSubject: Help\nMessage-ID: <{number}@mail.example>\n"
        f"Date: {format_datetime(start + timedelta(seconds=number))}\n\n"
        f"{'We are looking into it.' if by_staff else text}\n\n{HISTORY}\n"
    )


def measure(folder: Path, messages: int) -> dict[str, float]:
    mbox, start = folder / f"{messages}.mbox", datetime.now(UTC) - timedelta(days=1)
    with mbox.open("w") as file:
        file.writelines(message(number, start) for number in random.Random(0).sample(range(messages), messages))
    began = time.monotonic()
    command = [COMMAND, "replay", str(mbox), "--out", str(folder / "report.html"), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as replay:
        assert replay.stdout
        figures = json.loads(replay.stdout.read())
        usage = os.wait4(replay.pid, 0)[2]
    assert figures["messages"] == figures["answered_by_staff"] == messages // 2 and not figures["failed"]
    return {
        "messages": messages,
        "mbox_mb": round(mbox.stat().st_size / 1e6, 1),
        "report_mb": round((folder / "report.html").stat().st_size / 1e6, 1),
        "peak_memory_mb": round(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, 1),
        "seconds": round(time.monotonic() - began, 1),
    }


def main() -> None:
    with TemporaryDirectory() as folder:
        os.environ.update(AUTO_CSR_HOME=f"{folder}/home", OPENAI_API_KEY="")
        # The demo also prepares the model, whose memory would otherwise count against the first file.
        subprocess.run([COMMAND, "demo", "--home", f"{folder}/home"], check=True, stdout=subprocess.DEVNULL)
        small, large = (measure(Path(folder), int(size)) for size in sys.argv[1:] or (1000, 10_000))
    ratio = round(large["peak_memory_mb"] / small["peak_memory_mb"], 3)
    print(json.dumps({"small": small, "large": large, "memory_ratio": ratio}))


if __name__ == "__main__":
    main()
