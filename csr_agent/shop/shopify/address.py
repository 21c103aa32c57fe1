"""Shopify wants an address in fields. Free text is split only where its layout leaves no doubt."""

import re

from csr_agent.shop.port import ShopRefused
from csr_agent.shop.shopify.api import Json

_STATE = r"(?P<provinceCode>[A-Z]{2,3}),? "
# What follows the town, by the country that the order is already going to.
_ENDINGS = {
    "US": _STATE + r"(?P<zip>\d{5}(-\d{4})?)(,? (USA?|United States))?",
    "CA": _STATE + r"(?P<zip>[A-Z]\d[A-Z] ?\d[A-Z]\d)(,? (CA|Canada))?",
    "AU": _STATE + r"(?P<zip>\d{4})(,? (AU|Australia))?",
    "GB": r"(?P<zip>[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2})(,? (GB|UK|United Kingdom))?",
}
# The first line has its number first or second, as in "12 Elm St" and "Flat 2", which a name or a sentence does not.
_STREET_AND_TOWN = r"(?P<address1>(\w+ |P\.?O\.? Box )?\d[^,]*), ((?P<address2>[^,]+), )??(?P<city>[^,\d]+?),? "


def one_line(address: Json) -> str:
    region = " ".join(filter(None, [address["provinceCode"], address["zip"]]))
    street = [address[name] for name in ("company", "address1", "address2", "city")]
    return ", ".join(filter(None, [*street, region, address["countryCodeV2"]]))


def redirected(current: Json | None, text: str) -> Json:
    """The new address, for the same recipient in the same country."""
    if not current or current["countryCodeV2"] not in _ENDINGS:
        raise ShopRefused("An address in this order's country has to be changed in Shopify")
    country, recipient = current["countryCodeV2"], {name: current[name] for name in ("firstName", "lastName", "phone")}
    parts = [" ".join(part.split()) for part in re.split(r"[,\n]", text.strip().rstrip(".")) if part.strip()]
    if parts and parts[0].casefold() == f"{current['firstName']} {current['lastName']}".casefold():
        del parts[0]
    found = re.fullmatch(_STREET_AND_TOWN + _ENDINGS[country], ", ".join(parts), re.I)
    if not found:
        raise ShopRefused(f"The new address is not plainly a street, town and postcode in {country}: set it in Shopify")
    # Blank fields are sent too, so that nothing of the old address survives.
    fields = {"company": "", "countryCode": country} | found.groupdict("")
    return recipient | fields | {name: fields[name].upper() for name in ("provinceCode", "zip") if name in fields}
