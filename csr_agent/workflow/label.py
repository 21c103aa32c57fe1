"""The printable address label for a return."""

from io import BytesIO

SAMPLE_ADDRESS = "1 Sample Street\nPort Sample, ME 04000\n(sample address: do not post)"


def return_label(*, shop: str, address: str, reference: str, order_id: str, items: str) -> bytes:
    from reportlab.graphics.barcode.code128 import Code128
    from reportlab.lib.units import inch
    from reportlab.lib.utils import simpleSplit
    from reportlab.pdfgen.canvas import Canvas

    pdf = BytesIO()
    page = Canvas(pdf, pagesize=(4 * inch, 6 * inch), invariant=True)
    page.setTitle(f"Return {reference}")
    page.rect(0.15 * inch, 0.15 * inch, 3.7 * inch, 5.7 * inch)
    text = page.beginText(0.35 * inch, 5.45 * inch)
    blocks = [
        ("Helvetica", 9, "RETURN TO"),
        ("Helvetica-Bold", 15, f"{shop}\n{address or SAMPLE_ADDRESS}\n"),
        ("Helvetica", 10, f"Order {order_id}\n{items[:240]}\n\nAddress label only. Postage is not included."),
    ]
    for font, size, block in blocks:
        text.setFont(font, size, leading=size * 1.3 + 3)
        for line in block.split("\n"):
            text.textLines(simpleSplit(line, font, size, 3.3 * inch) or [""])
    page.drawText(text)
    barcode = Code128(
        reference, barHeight=0.8 * inch, barWidth=min(1.2, 3.3 * inch / (11 * len(reference) + 55)), quiet=False
    )
    barcode.drawOn(page, 2 * inch - barcode.width / 2, 0.65 * inch)
    page.setFont("Helvetica-Bold", 12)
    page.drawCentredString(2 * inch, 0.38 * inch, reference)
    page.save()
    return pdf.getvalue()
