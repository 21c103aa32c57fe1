"""Serves an unpacked model archive through the toolkit that SageMaker's PyTorch image loads it with.

It runs as a script under the image's Python, where this project is not installed, and prints its port.
"""

import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

from sagemaker_inference.default_handler_service import DefaultHandlerService


class Context:
    """What TorchServe hands to the toolkit."""

    model_name = "model"

    def __init__(self, headers=()):
        self.system_properties, self.status = {"model_dir": sys.argv[1]}, 200
        self.request_processor = [SimpleNamespace(get_request_properties=lambda: dict(headers))]

    def set_response_status(self, code, phrase):
        self.status = code

    def set_response_content_type(self, index, content_type):
        pass


class Invocations(BaseHTTPRequestHandler):
    def do_POST(self):
        context = Context(self.headers)
        (answer,) = service.handle([{"body": self.rfile.read(int(self.headers["Content-Length"]))}], context)
        self.send_response(context.status if self.path == "/invocations" else 404)
        self.end_headers()
        self.wfile.write(answer.encode())

    def log_message(self, *_):
        pass


service = DefaultHandlerService()
service.initialize(Context())
server = HTTPServer(("127.0.0.1", 0), Invocations)
print(server.server_port, flush=True)
server.serve_forever()
