"""The usual way to categorize with FLAN-T5: a few-shot prompt and `generate` in PyTorch. Needs the `baseline` extra.

    python benchmarks/baseline.py MAIL.jsonl

prints one JSON object. It imports nothing of auto-csr, so it can run in an environment of its own.
"""

import json
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

MODEL = "google/flan-t5-base"
PROMPT = """Classify the email as one of: help with return, customer complaint, request for information, spam.

Email: These boots are too small and I would like to send them back.
Category: help with return

Email: My parcel is two weeks late and nobody answers the phone.
Category: customer complaint

Email: Do you ship to Canada, and how long does it take?
Category: request for information

Email: You have won a free cruise! Click here to claim your prize.
Category: spam

Email: Can I exchange this jacket for the next size up?
Category: help with return

Email: The lamp stopped working after one day. Very poor quality.
Category: customer complaint

Email: Is the blue backpack going to be in stock again soon?
Category: request for information

Email: {email}
Category:"""

Categorize = Callable[[str, str], str]


def load_baseline() -> Categorize:
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL).eval()

    @torch.inference_mode()
    def categorize(subject: str, text: str) -> str:
        prompt = tokenizer(PROMPT.format(email=f"{subject} {text}".strip()[:200]), return_tensors="pt")
        answer = model.generate(**prompt, max_new_tokens=10)
        return str(tokenizer.decode(answer[0], skip_special_tokens=True)).strip().lower()

    return categorize


def measure(categorize: Categorize, mail: Path) -> dict[str, float]:
    """Times one email per call, after one call to warm up."""
    rows = [json.loads(line) for line in mail.read_text(encoding="utf-8-sig").split("\n") if line.strip()]
    categorize("Hello", "Where is my order?")
    wall, cpu = time.perf_counter(), time.process_time()
    right = sum(categorize(row.get("subject", ""), row["body"]) == row["category"] for row in rows)
    return {
        "emails": len(rows),
        "accuracy": right / len(rows),
        "mean_ms": 1000 * (time.perf_counter() - wall) / len(rows),
        "cpu_ms": 1000 * (time.process_time() - cpu) / len(rows),
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
    }


if __name__ == "__main__":
    print(json.dumps(measure(load_baseline(), Path(sys.argv[1]))))
