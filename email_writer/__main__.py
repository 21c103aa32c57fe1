"""Tries the writer alone: `python -m email_writer ["the customer's email"] [--language es]`."""

import argparse
import logging
import sys

from csr_core.errors import CsrError
from email_writer.brief import Brief, Voice, point
from email_writer.client import Model
from email_writer.drafting import writer_for
from email_writer.settings import HOW_TO_SET_A_KEY, OpenAiSettings
from email_writer.templates import Templates

VOICE = Voice(shop="Harbor Goods", tone="warm, plain and brief", signature="")
SHIPPED = point(
    "order_shipped", order_id="ORD-1002", items="Lighthouse Sweater (L, cream)", carrier="UPS",
    tracking="1Z5A00000000001002", shipped="", eta="", url="",
)  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m email_writer", description="Writes a reply about a sample order.")
    parser.add_argument("email", nargs="?", default="Has my sweater been posted yet?")
    parser.add_argument("--language", default="en", help="an ISO 639-1 code")
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("email_writer").setLevel(logging.INFO)
    try:
        settings = OpenAiSettings.read()
    except CsrError as error:
        sys.exit(f"Error: {error}")
    model = Model(settings, settings.api_key) if settings.api_key else None
    brief = Brief(
        points=[SHIPPED], reference="sample", first_name="Ben", language=options.language, message=options.email
    )
    draft = writer_for(Templates(), VOICE, model).write(brief)
    print(draft.text)
    source = f"Worded by {settings.model}, and checked." if draft.by_model else "Written from the templates."
    print(source if model else f"{source} To use OpenAI, {HOW_TO_SET_A_KEY}.", file=sys.stderr)


if __name__ == "__main__":
    main()
