"""One of each change to the sample shop, by the name of its Shopify mutation."""

from decimal import Decimal

NEW_ADDRESS = "5 Dock Road, Apt 2, Portland, ME 04101, US"

CHANGES = {
    "CreateRefund": lambda shop: shop.refund(shop.order("ORD-1004"), Decimal(16), {"MUG-BLU": 1}, "Chipped", "key 1"),
    "CreateReturn": lambda shop: shop.open_return(shop.order("ORD-1004"), {"MUG-BLU": 1}, {}, "key 2"),
    "CancelOrder": lambda shop: shop.cancel(shop.order("ORD-1005"), "key 3"),
    "UpdateOrder": lambda shop: shop.change_address(shop.order("ORD-1019"), NEW_ADDRESS, "key 4"),
    "UpdateCustomer": lambda shop: shop.update_customer(
        shop.customer("ada@mail.example"), {"name": "Ada Lee"}, "key 5"
    ),
}
