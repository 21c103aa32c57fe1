"""An AWS account on loopback that can be deployed to, behind one address that records every call.

ministack runs the stacks and the Lambdas, and enforces their roles. It has no SageMaker, so that stack goes to moto,
and calls to the endpoint go to the archive that the stack names. `make rehearse` installs what this needs.
"""

import json
import os
import re
import signal
import socket
import subprocess
import tarfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import urllib3
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from werkzeug import Request, Response

from auto_csr.deploy.stacks import Stage
from csr_core.aws import client
from tests.standins.loopback import serve

CACHE = Path(__file__).parents[2] / ".cache"
HOP_HEADERS = {"connection", "expect", "transfer-encoding", "date", "server"}
_pool = urllib3.PoolManager(retries=False, maxsize=20)


class Call(NamedTuple):
    key: str
    service: str
    operation: str
    path: str
    # None for S3, whose bodies can be large.
    body: bytes | None
    denied: bool


def forward(request, url):
    """Passes a request on with its signature intact, as a proxy that had ended its TLS would."""
    headers = {name: value for name, value in request.headers if name.lower() not in HOP_HEADERS}
    target = re.sub(r"^http://[^/]+", "", request.environ["RAW_URI"])
    headers["X-Forwarded-Proto"] = "https"
    answer = _pool.request(request.method, url + target, body=request.get_data(), headers=headers, redirect=False)
    kept = [(name, value) for name, value in answer.headers.items() if name.lower() not in HOP_HEADERS]
    return Response([answer.data], answer.status, kept)


def describe(request, response):
    signed = re.search(r"Credential=(\w+)/\d+/[\w-]+/([\w-]+)/", request.headers.get("Authorization", ""))
    key, service = signed.groups() if signed else ("", "")
    named = request.headers.get("X-Amz-Target", "").rpartition(".")[2] or request.form.get("Action")
    denied = response.status_code >= 400 and re.search(rb"AccessDenied|AuthorizationError", response.get_data())
    body = None if service == "s3" else request.get_data()
    return Call(key, service, named or request.method, request.path, body, bool(denied))


@contextmanager
def process(command, **options):
    """Ends with all that it started."""
    with subprocess.Popen(command, start_new_session=True, **options) as started:
        try:
            yield started
        finally:
            os.killpg(started.pid, signal.SIGKILL)


@contextmanager
def container(archive, folder):
    """Yields the URL and the process of a model archive that has only the image's packages and its own."""
    with tarfile.open(archive) as packed:
        packed.extractall(folder, filter="data")
    environment = {"PYTHONPATH": str(folder / "code"), "SAGEMAKER_PROGRAM": "inference.py"}
    command = [CACHE / "image/bin/python", "-B", "-P", Path(__file__).with_name("container.py"), folder]
    with process(command, env=environment, cwd=folder, stdout=subprocess.PIPE) as started:
        yield f"http://127.0.0.1:{int(started.stdout.readline())}", started


class Cloud:
    def __init__(self, folder, stack):
        self.folder, self.stack, self.calls = folder, stack, []
        self.url = self.ministack = self.moto = ""
        self._containers, self._starting = {}, threading.Lock()

    @Request.application
    def __call__(self, request):
        body, signature = request.get_data(), request.headers.get("Authorization", "")
        if request.method == "CONNECT":
            return Response("Nothing leaves this machine", 403)
        if invoked := re.fullmatch(r"/endpoints/(.+)/invocations", request.path):
            url = f"{self._container_of(invoked[1])}/invocations"
            answer = _pool.request("POST", url, body=body, headers={"Content-Type": request.content_type})
            response = Response(answer.data, 200 if answer.status == 200 else 424)
        elif "/sagemaker/" in signature or re.search(rb"StackName=auto-csr-\w+-categorizer", body[:100_000]):
            response = forward(request, self.moto)
        else:
            response = forward(request, self.ministack)
        self.calls.append(describe(request, response))
        return response

    def _container_of(self, endpoint):
        sagemaker, stage = client("sagemaker"), Stage("prod")
        # moto gives an endpoint a name of its own.
        assert endpoint == stage.parameters("categorizer")["EndpointName"]
        (made,) = sagemaker.list_endpoints()["Endpoints"]
        config = sagemaker.describe_endpoint(EndpointName=made["EndpointName"])["EndpointConfigName"]
        (variant,) = sagemaker.describe_endpoint_config(EndpointConfigName=config)["ProductionVariants"]
        address = sagemaker.describe_model(ModelName=variant["ModelName"])["PrimaryContainer"]["ModelDataUrl"]
        with self._starting:
            if address not in self._containers:
                archive, model = self.folder / "model.tar.gz", self.folder / f"model-{len(self._containers)}"
                client("s3").download_file(*address.removeprefix("s3://").split("/", 1), str(archive))
                self._containers[address], _ = self.stack.enter_context(container(archive, model))
        return self._containers[address]


@contextmanager
def cloud(folder, **lambda_environment):
    """This process and its children use it as AWS, and as their proxy, so that no other host is reached."""
    with ExitStack() as stack:
        account = Cloud(folder, stack)
        account.url = stack.enter_context(serve(account))
        account.moto = stack.enter_context(serve(DomainDispatcherApplication(create_backend_app)))
        routes = {"http_proxy": account.url, "https_proxy": account.url, "no_proxy": "127.0.0.1"}
        routes |= {"AWS_ENDPOINT_URL": account.url}
        account.ministack = stack.enter_context(ministack(folder, routes | lambda_environment))
        stack.enter_context(mock.patch.dict(os.environ, routes))
        client.cache_clear()
        yield account


@contextmanager
def ministack(folder, environment):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment |= {name: value for name, value in os.environ.items() if re.match("AWS_(ACC|SEC|DEF|EC2)", name)}
    # By default it binds every interface, opens more ports and looks for Docker.
    environment |= {"BIND_HOST": "127.0.0.1", "GATEWAY_PORT": str(port), "SFTP_ENABLED": "0", "IOT_MTLS_ENABLED": "0"}
    environment |= {"DOCKER_HOST": f"unix://{folder}/no-docker.sock", "AUTH": "true", "TMPDIR": str(folder)}
    command = [CACHE / "ministack/bin/python", "-m", "ministack"]
    with (
        (folder / "ministack.log").open("w") as log,
        process(command, env=environment, cwd=folder, stdout=log, stderr=log) as started,
    ):
        while started.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.2)
        assert started.poll() is None, (folder / "ministack.log").read_text()
        yield f"http://127.0.0.1:{port}"


def invoke(function, event):
    answer = client("lambda").invoke(FunctionName=function, Payload=json.dumps(event))
    result = json.load(answer["Payload"])
    assert "FunctionError" not in answer, result
    return result
