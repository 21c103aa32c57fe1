"""SageMaker's container interface, for running the categorizer on this machine."""

from flask import Flask, Response, jsonify, request

from csr_core.errors import BadInput
from email_categorizer.handler import JSON, Handler

MAX_REQUEST_BYTES = 4 * 2**20  # As on a serverless endpoint.


def create_app(handler: Handler) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES

    @app.get("/ping")
    def ping() -> Response:
        return jsonify(status="ok")

    @app.post("/invocations")
    def invocations() -> Response:
        return Response(handler.answer(request.get_data()), mimetype=JSON)

    @app.errorhandler(BadInput)
    def refuse(error: BadInput) -> tuple[Response, int]:
        return jsonify(error=str(error)), 400

    return app
