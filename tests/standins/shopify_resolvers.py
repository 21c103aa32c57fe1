"""The Shopify stand-in's fields that are more than a stored value. A method is named `Type_field`."""

import re
from collections import Counter
from datetime import timedelta
from decimal import Decimal

from graphql import GraphQLError, get_directive_values

from tests.standins.shopify_store import UserError, bag

SCOPES = {
    "Customer": "read_customers", "Order": "read_orders", "Product": "read_products", "Return": "read_returns",
    "refundCreate": "write_orders", "orderCancel": "write_orders", "orderUpdate": "write_orders",
    "returnCreate": "write_returns", "customerUpdate": "write_customers",
}  # fmt: skip
KEYS_LAST = timedelta(hours=24)


class Resolvers:
    def __init__(self, store):
        self.store = store
        self.scopes = {*SCOPES.values(), "read_all_orders"}
        self.protected_data = True
        self.page_limit = 250
        self.refund_status = "PENDING"
        # A cancellation ends, with this status, once its job has been polled this often.
        self.job_polls, self.job_status = 1, "SUCCEEDED"
        # UserErrors for the next mutations.
        self.objections = []
        self._keys, self._jobs, self._polls = {}, [], Counter()

    def resolve(self, source, info, **arguments):
        kind, field = info.parent_type.name, info.field_name
        self._authorize(kind, field)
        method = getattr(self, f"{kind}_{field}", None)
        if kind == "Mutation":
            return self._mutate(method, info, arguments)
        first, after = arguments.pop("first", None), int(arguments.pop("after", None) or 0)
        value = method(source, **arguments) if method else source.get(field)
        if not str(info.return_type).endswith("Connection!"):
            return value
        if not first or first > 250:
            raise GraphQLError("first must be between 1 and 250")
        end = after + min(first, self.page_limit)
        return {"nodes": value[after:end], "pageInfo": {"hasNextPage": end < len(value), "endCursor": str(end)}}

    def _authorize(self, kind, field):
        scope = SCOPES.get(field if kind == "Mutation" else kind)
        granted = scope is None or {scope, scope.replace("read_", "write_")} & self.scopes
        if not granted or (field == "defaultEmailAddress" and not self.protected_data):
            raise GraphQLError(f"Access denied for {field} field.", extensions={"code": "ACCESS_DENIED"})

    def _mutate(self, method, info, arguments):
        directive = get_directive_values(
            info.schema.get_directive("idempotent"), info.field_nodes[0], info.variable_values
        )
        if info.field_name == "refundCreate" and not directive:
            raise GraphQLError("The @idempotent directive is required for this mutation")
        key, now = directive and directive["key"], self.store.clock()
        try:
            if self.objections:
                raise self.objections.pop(0)
            if key in self._keys and now < self._keys[key][1]:
                if self._keys[key][0] != arguments:
                    raise UserError(None, "The same idempotency key cannot be used with different parameters.")
                payload = None
            else:
                payload = method(**arguments)
                self._keys |= {key: (arguments, now + KEYS_LAST)} if key else {}
            faults = []
        except UserError as error:
            payload, faults = None, [error.shown]
        return {"userErrors": faults, "orderCancelUserErrors": faults, **(payload or {})}

    def finish_jobs(self):
        for job in (job for job in self._jobs if job["status"] == "STARTED"):
            job["status"] = "FAILED" if job["order"]["cancelledAt"] else self.job_status
            if job["status"] == "SUCCEEDED":
                self.store.cancel(job["order"], job["note"], refund=job["refund"])

    def QueryRoot_shop(self, _):
        return self.store.shop

    def QueryRoot_currentAppInstallation(self, _):
        return {"accessScopes": [{"handle": scope} for scope in self.scopes]}

    def QueryRoot_node(self, _, id):
        if not re.fullmatch(r"gid://shopify/\w+/\d+", id):
            raise GraphQLError(f"Invalid global id '{id}'")
        node = self.store.nodes.get(id)
        if node and node["__typename"] == "OrderCancelJobResult":
            self._polls[id] += 1
            if self._polls[id] >= self.job_polls:
                self.finish_jobs()
        return node

    QueryRoot_customer = QueryRoot_order = QueryRoot_product = QueryRoot_node

    def QueryRoot_customers(self, _):
        return list(self.store.customers.values())

    def QueryRoot_customerByIdentifier(self, _, identifier):
        ((name, wanted),) = identifier.items()
        if name == "id":
            return self.QueryRoot_node(None, wanted)
        holder = f"default{name[0].upper()}{name[1:]}"
        matches = (
            c for c in self.store.customers.values() if (c[holder] or {}).get(name, "").lower() == wanted.lower()
        )
        return next(matches, None)

    def QueryRoot_orders(self, _, query, **order):
        """Matches loosely, and matches everything when it cannot read the query."""
        term = r'name:"((?:[^"\\]|\\.)*)"'
        wanted = re.findall(term, query) if re.fullmatch(f"{term}( OR {term})*", query) else [""]
        matches = [o for name, o in self.store.orders.items() if any(text.lower() in name.lower() for text in wanted)]
        return self.Customer_orders({"orders": matches}, **order)

    def Customer_orders(self, customer, sortKey, reverse=False):
        assert sortKey == "PROCESSED_AT"
        oldest = "" if "read_all_orders" in self.scopes else (self.store.clock() - timedelta(days=60)).isoformat()
        visible = (order for order in customer["orders"] if order["processedAt"] > oldest)
        return sorted(visible, key=lambda order: (order["processedAt"], order["name"]), reverse=reverse)

    def QueryRoot_products(self, _, query):
        return [product for product in self.store.products.values() if f"status:{product['status']}" == query]

    def QueryRoot_returnReasonDefinitions(self, _, handles):
        return [{"id": "gid://shopify/ReturnReasonDefinition/1"}] if "other-reason" in handles else []

    def QueryRoot_returnableFulfillments(self, _, orderId):
        parcels = self.store.nodes[orderId]["fulfillments"]
        return [self.QueryRoot_returnableFulfillment(_, p["id"]) for p in parcels if p["status"] == "SUCCESS"]

    def QueryRoot_returnableFulfillment(self, _, id):
        shipped = self.store.nodes[id]["fulfillmentLineItems"]
        left = [(line, min(line["returnable"], line["lineItem"]["refundableQuantity"])) for line in shipped]
        lines = [{"fulfillmentLineItem": line, "quantity": quantity} for line, quantity in left if quantity]
        return {"id": id, "returnableFulfillmentLineItems": lines}

    def Order_suggestedRefund(self, order, suggestFullRefund, refundShipping):
        left = [
            (payment, bag(payment["left"])) for payment in order["payments"] if payment["left"] and suggestFullRefund
        ]
        suggested = [
            {
                "gateway": payment["gateway"],
                "parentTransaction": payment,
                "amountSet": most,
                "maximumRefundableSet": most,
            }
            for payment, most in left
        ]
        return {"suggestedTransactions": suggested}

    def Order_metafield(self, order, namespace, key):
        return next(
            (field for field in order["metafields"] if (field["namespace"], field["key"]) == (namespace, key)), None
        )

    def Mutation_refundCreate(self, input):
        nodes = self.store.nodes
        units = [(nodes[line["lineItemId"]], line["quantity"]) for line in input.get("refundLineItems", [])]
        shares = [(nodes[share["parentId"]], Decimal(share["amount"])) for share in input.get("transactions", [])]
        order = nodes[input["orderId"]]
        self.store.refund(order, units=units, shares=shares, note=input.get("note"), status=self.refund_status)

    def Mutation_returnCreate(self, returnInput):
        nodes, lines = self.store.nodes, returnInput["returnLineItems"]
        if not all(line.get("returnReasonDefinitionId") for line in lines):
            raise UserError("returnInput.returnLineItems.0", "A return reason must be provided", "NOT_FOUND")
        units = [(nodes[line["fulfillmentLineItemId"]], line["quantity"]) for line in lines]
        note, exchanges = lines[0].get("returnReasonNote", ""), returnInput.get("exchangeLineItems", [])
        self.store.open_return(nodes[returnInput["orderId"]], units, note=note, exchanges=exchanges)

    def Mutation_orderCancel(self, orderId, reason, restock, refundMethod=None, staffNote=None):
        order = self.store.nodes[orderId]
        if order["cancelledAt"]:
            raise UserError("orderId", "Cannot cancel an order that has already been canceled")
        refund = (refundMethod or {}).get("originalPaymentMethodsRefund", False)
        job = self.store.new("OrderCancelJobResult", status="STARTED", order=order, note=staffNote, refund=refund)
        self._jobs.append(job)
        return {"jobResult": job}

    def Mutation_orderUpdate(self, input):
        """Like Shopify, it does not mind that the order has shipped."""
        order, address = self.store.nodes[input["id"]], input["shippingAddress"]
        order["shippingAddress"] = address | {"countryCodeV2": address["countryCode"]}
        order["metafields"] += [self.store.new("Metafield", **field) for field in input.get("metafields", [])]

    def Mutation_customerUpdate(self, input):
        customer, changes = self.store.nodes[input["id"]], {}
        for field, name in (("email", "emailAddress"), ("phone", "phoneNumber")):
            if field in input:
                holder = self.QueryRoot_customerByIdentifier(None, {name: input[field]})
                if holder is not None and holder is not customer:
                    raise UserError(field, f"{input[field]} has already been taken")
                changes[f"default{name[0].upper()}{name[1:]}"] = {name: input[field]}
        customer |= changes | {name: input[name] for name in ("firstName", "lastName") if name in input}
