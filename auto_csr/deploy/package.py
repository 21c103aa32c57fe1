"""Builds the Lambdas' zips and the model archive. The same sources always give the same bytes."""

import gzip
import hashlib
import shutil
import subprocess
import tarfile
import zipfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from auto_csr.deploy import libraries
from auto_csr.deploy.libraries import files_in
from auto_csr.deploy.stacks import ROOT
from csr_core.errors import CsrError
from email_categorizer.prepare import cached, export

LAMBDA_PYTHON = "3.13"
IMAGE_PYTHON = "3.12"

_MAIL = ["csr_core", "email_poller"]
_CASES = [*_MAIL, "csr_agent", "email_writer", *(f"email_categorizer/{m}.py" for m in ("__init__", "client", "labels"))]
FUNCTIONS = {"poller": _MAIL, "agent": _CASES, "console": [*_CASES, "auto_csr/__init__.py", "auto_csr/console"]}
MODEL_CODE = ["csr_core", "email_categorizer/*.py"]
FILE_NAMES = {name: f"{name}.zip" for name in FUNCTIONS} | {"model": "model.tar.gz"}


def build(out: Path, heads: Path | None) -> Iterator[Path]:
    out.mkdir(parents=True, exist_ok=True)
    for name, file_name in FILE_NAMES.items():
        draft = out / f".{file_name}"
        if name in FUNCTIONS:
            _build_zip(name, draft)
        else:
            _build_model(draft, heads)
        yield draft.replace(out / file_name)


@cache
def compiler() -> str | None:
    """The Lambdas' Python, if this host has it. Lambda cannot save bytecode, so without ours each start compiles."""
    python = shutil.which(f"python{LAMBDA_PYTHON}")
    return python if python and subprocess.run([python, "--version"], capture_output=True).returncode == 0 else None


def _build_zip(name: str, target: Path) -> None:
    def zip_libraries(folder: Path) -> None:
        with TemporaryDirectory() as scratch:
            libraries.install(name, LAMBDA_PYTHON, Path(scratch))
            _compile(Path(scratch), keep_sources=False)
            _add_to_zip(Path(scratch), folder / "libraries.zip")

    shutil.copyfile(cached(_cache_name(name), zip_libraries) / "libraries.zip", target)
    with TemporaryDirectory() as scratch:
        _copy_sources(FUNCTIONS[name], Path(scratch))
        _compile(Path(scratch), keep_sources=True)
        _add_to_zip(Path(scratch), target)


def _compile(folder: Path, *, keep_sources: bool) -> None:
    python = compiler()
    if python is None:
        return
    command = [python, "-I", "-W", "ignore", "-m", "compileall", "-qq", "--invalidation-mode", "unchecked-hash"]
    command += ["-s", str(folder), "-p", "/var/task", *([] if keep_sources else ["-b"]), str(folder)]
    if subprocess.run(command).returncode:
        raise CsrError(f"Python {LAMBDA_PYTHON} cannot compile the code: run `python -m compileall` to see why")
    if not keep_sources:
        for source in list(folder.rglob("*.py")):
            source.unlink()


def _add_to_zip(folder: Path, target: Path) -> None:
    with zipfile.ZipFile(target, "a") as archive:
        for path, inner in files_in(folder):
            # A bare entry has a fixed date.
            entry = zipfile.ZipInfo(inner)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)


def _build_model(target: Path, heads: Path | None) -> None:
    """It carries its libraries, because the container would install a requirements.txt at every cold start."""
    installed = cached(_cache_name("model"), lambda folder: libraries.install("model", IMAGE_PYTHON, folder))
    with TemporaryDirectory() as scratch:
        code = export(Path(scratch), heads) / "code"
        shutil.copytree(installed, code)
        _copy_sources(MODEL_CODE, code)
        (code / "inference.py").write_bytes(b"from email_categorizer.handler import model_fn, transform_fn\n")
        with (
            target.open("wb") as file,
            gzip.GzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0) as packed,
            tarfile.open(fileobj=packed, mode="w") as archive,
        ):
            for path, inner in files_in(Path(scratch)):
                entry = tarfile.TarInfo(inner)
                entry.size = path.stat().st_size
                with path.open("rb") as content:
                    archive.addfile(entry, content)


def _copy_sources(patterns: Sequence[str], folder: Path) -> None:
    for source in (found for pattern in patterns for found in ROOT.glob(pattern)):
        copy = folder / source.relative_to(ROOT)
        copy.parent.mkdir(exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__", ".*"))
        else:
            shutil.copyfile(source, copy)


def _cache_name(name: str) -> str:
    recipe = b"".join(path.read_bytes() for path in (libraries.pins(name), Path(libraries.__file__), Path(__file__)))
    return f"{name}-libraries-{hashlib.sha256(recipe).hexdigest()[:12]}{'-compiled' if compiler() else ''}"
