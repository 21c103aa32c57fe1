"""Times the categorizer and the baseline on the same mail, one email per call, each in its own process.

python -m benchmarks.categorizer MAIL.jsonl [--baseline-python PYTHON]
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from benchmarks.baseline import measure


def measure_categorizer(mail: Path) -> dict[str, float]:
    from email_categorizer.client import Categorizer

    categorizer = Categorizer.in_process()
    return measure(lambda subject, text: categorizer.categorize(subject, text).category, mail)


def measure_baseline(mail: Path, python: str) -> dict[str, float]:
    script = Path(__file__).with_name("baseline.py")
    return dict(json.loads(subprocess.run([python, script, mail], check=True, stdout=subprocess.PIPE).stdout))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mail", type=Path, help="JSON Lines with subject, body and category")
    parser.add_argument("--baseline-python", default=sys.executable, help="a Python with the `baseline` extra")
    options = parser.parse_args()
    # A first use prepares the model, whose memory is not the categorizer's.
    subprocess.run([sys.executable, "-m", "email_categorizer", "Hello"], check=True, stdout=subprocess.DEVNULL)
    baseline = measure_baseline(options.mail, options.baseline_python)
    ours = measure_categorizer(options.mail)
    print(f"{'':12} {'accuracy':>9} {'mean ms':>9} {'CPU ms':>9} {'peak MB':>9}")
    for name, row in (("baseline", baseline), ("categorizer", ours)):
        print(f"{name:12} {row['accuracy']:9.1%} {row['mean_ms']:9.1f} {row['cpu_ms']:9.1f} {row['peak_mb']:9.0f}")
    print(f"{baseline['mean_ms'] / ours['mean_ms']:.1f} times faster on {ours['emails']} emails")


if __name__ == "__main__":
    main()
