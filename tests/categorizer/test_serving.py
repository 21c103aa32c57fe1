import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from safetensors.numpy import save_file

from csr_core.errors import BadInput, Unavailable
from csr_core.vocabulary import Category, Topic
from email_categorizer.client import Categorizer
from email_categorizer.encoder import WIDTH
from email_categorizer.heads import SHIPPED_HEADS, Heads
from email_categorizer.network import CATEGORIES
from email_categorizer.prepare import cached, encoder_folder, export
from email_categorizer.server import create_app
from email_categorizer.training.fit import initial_weights
from tests.standins.sagemaker import model, sagemaker_server


@pytest.fixture
def endpoint():
    with sagemaker_server() as endpoint:
        yield endpoint


def test_the_server_speaks_sagemakers_interface():
    client = create_app(model()).test_client()
    assert client.get("/ping").status_code == 200
    answer = client.post("/invocations", json={"inputs": "My order\n\nWhere is it?"}).json
    assert (answer["category"], answer["topics"], answer["flags"]) == ("request for information", ["tracking"], [])


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"{}", b'{"inputs": 3}', b"\xff\xfe\xfd", b"[" * 5000])
def test_a_bad_request_gets_400_and_one_line(body):
    response = create_app(model()).test_client().post("/invocations", data=body)
    assert response.status_code == 400
    assert response.json["error"].startswith("Bad request")


@pytest.mark.parametrize("group", [1, -1])
def test_a_candidate_with_no_passage_gets_400(group):
    search = {"query": "Do you ship?", "candidates": [["We ship.", group]], "passages": ["We ship."]}
    response = create_app(model()).test_client().post("/invocations", json={"rank": [search]})
    assert (response.status_code, "has no passage" in response.json["error"]) == (400, True)


def test_a_cold_endpoint_is_tried_again(endpoint):
    endpoint.cold_calls = 1
    assert Categorizer.endpoint("categorizer").categorize("", "Please cancel my order").topics == [Topic.CANCELLATION]


def test_an_endpoint_that_stays_cold_is_unavailable(endpoint):
    endpoint.cold_calls = 20
    with pytest.raises(Unavailable, match="ModelNotReadyException"):
        Categorizer.endpoint("categorizer").categorize("", "Hello")


def test_an_exported_folder_answers_with_no_cache_and_few_libraries(tmp_path):
    script = """
import sys
sys.modules.update(dict.fromkeys(["onnx", "scipy", "huggingface_hub", "filelock", "flask", "rich", "boto3"]))
from email_categorizer.handler import model_fn, transform_fn
print(transform_fn(model_fn(sys.argv[1]), b'{"inputs": "I want to return the hat"}'))
"""
    answer = subprocess.check_output([sys.executable, "-c", script, export(tmp_path / "model")])
    assert json.loads(answer)["topics"] == ["return"]


def test_the_client_loads_no_inference_runtime():
    script = "import sys, email_categorizer.client; print({'numpy', 'onnxruntime', 'boto3'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_broken_heads_are_refused_by_name(tmp_path):
    (tmp_path / "mine.safetensors").write_text("not heads")
    with pytest.raises(BadInput, match=r"mine\.safetensors"):
        Categorizer.in_process(tmp_path / "mine.safetensors").categorize("", "Hello")


def test_heads_of_format_1_run_on_the_untuned_encoder_that_they_were_trained_on(tmp_path):
    network = initial_weights(WIDTH, 192, np.random.default_rng(0))
    network["votes_bias"][CATEGORIES.index(Category.COMPLAINT)] = 20
    tensors = {f"0.{name}": values.astype(np.float16) for name, values in network.items()}
    save_file(tensors, path := tmp_path / "heads.safetensors", {"format": "1 flan-t5-base-7-v1"})
    assert Categorizer.in_process(path).categorize("", "Hello").category == Category.COMPLAINT
    assert Heads.load(path).tuning == {}
    assert encoder_folder(Heads.load(path)) != encoder_folder(Heads.load(SHIPPED_HEADS))


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache with XDG_CACHE_HOME")
def test_a_cached_folder_is_filled_once_and_never_left_half_made(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    fills = []

    def fail(folder):
        (folder / "half").touch()
        raise Unavailable("no network")

    def fill(folder):
        fills.append(folder)
        (folder / "whole").touch()

    with pytest.raises(Unavailable):
        cached("model", fail)
    with ThreadPoolExecutor(4) as pool:
        (folder,) = set(pool.map(cached, ["model"] * 4, [fill] * 4))
    assert len(fills) == 1
    assert [file.name for file in folder.iterdir()] == ["whole"]
