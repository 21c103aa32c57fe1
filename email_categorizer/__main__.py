"""`python -m email_categorizer "text"` prints what the model makes of one message."""

import argparse

from csr_core.errors import CsrError
from email_categorizer.client import Categorizer

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m email_categorizer", description="Categorize one message.")
    parser.add_argument("text")
    parser.add_argument("--subject", default="")
    message = parser.parse_args()
    try:
        print(Categorizer.in_process().categorize(message.subject, message.text).model_dump_json(indent=2))
    except CsrError as error:
        parser.exit(1, f"{error}\n")
