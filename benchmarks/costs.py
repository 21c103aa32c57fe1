"""Works out a month's bill from what the artifacts use: `python -m benchmarks.costs dist`.

Prices are us-east-1's on demand, with no free tier. The waits, sizes and page views below are assumed.
"""

import sys
from collections import Counter
from math import exp
from pathlib import Path

from benchmarks.cold_starts import measure, print_starts
from email_writer.settings import OpenAiSettings

VOLUMES = (150, 1500)
DAYS = 30
# Seconds that a function waits for each call.
WAITS = {"aws_calls": 0.02, "gmail_calls": 0.25, "openai_calls": 2.0}
# AWS publishes neither how long an idle container is kept nor how long the image takes to start.
IDLE_MINUTES, IMAGE_START_SECONDS = 5, 20
MAIL_BYTES, PLATFORM_LOG_BYTES, ENDPOINT_LOG_BYTES = 100_000, 400, 30_000
PAGES_PER_EMAIL, PAGE_SECONDS = 3, 0.3
# For each email, from a run on Ollama. docs/openai.md has the method.
OPENAI_CALLS, TOKENS_IN, TOKENS_OUT = 216 / 134, 1265, 157
# Lines that AWS's always-free allowances cover whole, if nothing else in the account uses them.
ALWAYS_FREE = ("Poller and agent, waits included", "5 alarms and 3 metrics", "Logs")

LAMBDA_GB, CONSOLE_GB, ENDPOINT_GB, GB_OF_ONE_CPU = 0.5, 1769 / 1024, 2, 1769 / 1024
GB_SECOND, ENDPOINT_GB_SECOND = 0.0000166667, 0.00002


def bill(bench, daily):
    emails, minutes = daily * DAYS, DAYS * 24 * 60
    runs = dict.fromkeys(["poller email", "poller echo", "agent email", "agent echo"], emails)
    # A poll that finds mail is counted on top of the idle ones, which errs on the high side.
    runs |= {"poller idle": minutes, "agent idle": minutes / 2}
    used, pages = Counter(openai_calls=emails * OPENAI_CALLS), emails * PAGES_PER_EMAIL
    for what, times in runs.items():
        used.update({name: amount * times for name, amount in bench.mean(what).items()})
    calls = sum(runs.values()) + pages
    # Mail that arrives at random finds the endpoint cold this often.
    starts = emails * exp(-daily / (24 * 60) * IDLE_MINUTES)
    starting = starts * (IMAGE_START_SECONDS + bench.median_cpu("model import"))
    answering = used["model_cpu"] + used["sagemaker"] * WAITS["aws_calls"]
    seconds = used["cpu"] * GB_OF_ONE_CPU / LAMBDA_GB + used["model_cpu"] + starting
    seconds += sum(used[name] * wait for name, wait in WAITS.items())
    year_of_records, year_of_mail = 12 * used["stored_bytes"] / 1e9, 12 * emails * MAIL_BYTES / 1e9
    logged = used["log_bytes"] + calls * PLATFORM_LOG_BYTES + starts * ENDPOINT_LOG_BYTES
    # Lambda keeps five 20-second polls of the queue open.
    queue_requests = 15 * minutes + 6 * emails
    s3_requests = used["s3_PUT"] * 5e-6 + used["s3_GET"] * 0.4e-6
    return {
        "Poller and agent, waits included": seconds * LAMBDA_GB * GB_SECOND + calls * 0.2e-6,
        "Endpoint: answers": answering * ENDPOINT_GB * ENDPOINT_GB_SECOND,
        "Endpoint: cold starts, if billed": starting * ENDPOINT_GB * ENDPOINT_GB_SECOND,
        "Console, with its API and Cognito for 5 staff": pages * (1e-6 + PAGE_SECONDS * CONSOLE_GB * GB_SECOND) + 0.075,
        "DynamoDB requests, index writes included": used["write_units"] * 0.625e-6 + used["read_units"] * 0.125e-6,
        "DynamoDB storage and recovery, after a year": year_of_records * (0.25 + 0.20),
        "S3 requests, and storage after a year": s3_requests + (year_of_mail + 0.3) * 0.023,
        "SQS and SNS": queue_requests * 0.4e-6 + used["sns"] * 20.5e-6,
        "4 secrets and their reads": 4 * 0.40 + used["secretsmanager"] * 5e-6,
        "5 alarms and 3 metrics": 5 * 0.10 + 3 * 0.30,
        "Logs": logged / 1e9 * 0.53,
        "OpenAI": emails * float(OpenAiSettings().cost(TOKENS_IN, TOKENS_OUT)),
    }


def main(artifacts):
    bench = measure(artifacts)
    print_starts(bench, artifacts)
    for what in sorted(name for name in bench.samples if name.endswith(("email", "echo", "idle"))):
        print(f"\n{what}:", ", ".join(f"{name} {amount:.3g}" for name, amount in bench.mean(what).items()))
    bills = [bill(bench, daily) for daily in VOLUMES]
    print("\n| Dollars a month |", " | ".join(f"{daily:,} emails a day" for daily in VOLUMES), "|\n|---|---|---|")
    for line in bills[0]:
        print(f"| {line} |", " | ".join(f"{one[line]:.2f}" for one in bills), "|")
    for total, free in (("Total with no free tier", ()), ("Total with the always-free allowances", ALWAYS_FREE)):
        sums = (sum(dollars for line, dollars in one.items() if line not in free) for one in bills)
        print(f"| **{total}** |", " | ".join(f"**{dollars:.2f}**" for dollars in sums), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
