"""Asks the held-out shops' questions of their help pages, and counts the answers that are right, wrong or withheld.

python -m benchmarks.answers
"""

from collections import Counter
from datetime import date

from csr_agent.reading.reader import Reader
from csr_agent.shop.model import Product
from email_categorizer.client import Categorizer
from tuning.questions import Enquiry, read_shops


class NoProducts:
    def product_names(self) -> list[str]:
        return []

    def variants(self, name: str) -> list[Product]:
        return []


def verdict(enquiry: Enquiry, reader: Reader) -> str:
    requests = reader.read(enquiry.message, [], date(2027, 1, 1)).requests
    quoted = [passage.text for request in requests for passage in request.passages]
    if not quoted or any(request.gap for request in requests):
        return "to a person"
    return "right" if any(map(enquiry.is_answered_by, quoted)) else "wrong"


def main() -> None:
    categorizer, counts = Categorizer.in_process(), Counter[tuple[bool, str]]()
    for shop in read_shops("held-out"):
        reader = Reader(NoProducts(), shop.pages, categorizer)
        counts.update((bool(enquiry.answer), verdict(enquiry, reader)) for enquiry in shop.enquiries)
    for answerable, name in ((True, "The pages answer it"), (False, "They do not")):
        print(f"{name}:", ", ".join(f"{counts[answerable, each]} {each}" for each in ("right", "wrong", "to a person")))


if __name__ == "__main__":
    main()
