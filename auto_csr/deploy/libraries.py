"""Installs an artifact's pinned libraries for Linux on x86-64, from any host, and drops what is never loaded."""

import re
import subprocess
import sys
from pathlib import Path

from auto_csr.deploy.stacks import INFRA
from csr_core.errors import Unavailable

# Lambda has glibc 2.34 and the endpoint's image 2.35. pip takes only the tags that it is given.
PLATFORMS = ["manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(17, 35))]
AWS_SERVICES = "dynamodb|lambda|s3|sagemaker-runtime|secretsmanager|sns|sqs|sts"
LOCALES = r"root|en|en_\w+|es|fr|de|it|pt|nl"
UNUSED = re.compile(
    rf"""
      botocore/data/(?!(?:{AWS_SERVICES})/)[^/]+/.*
    | boto3/(?:data|examples)/.*
    | googleapiclient/discovery_cache/documents/(?!gmail\.v1\.json).*
    | babel/locale-data/(?!(?:{LOCALES})\.dat).*\.dat
    | openai/(?:resources/(?!chat/)|types/(?!(?:chat|graders|responses|shared|shared_params)/))[^/]+/.*
    | aws_lambda_powertools/(?:event_handler|utilities/(?!typing/|jmespath_utils/)[^/]+)/.*
    | (?:cffi|pycparser|proto|pyasn1|pyasn1_modules|google/(?:_upb|api|protobuf))/.*
    | lxml/(?:objectify|html/_?diff|isoschematron/).*
    # reportlab insists on Pillow, but a label holds no image and no embedded font.
    | PIL/_(?:avif|webp|imaging(?:cms|ft|tk))\..* | pillow\.libs/lib(?:avif|brotli|freetype|harfbuzz|lcms|webp).*
    | reportlab/fonts/.*
    | onnxruntime/(?:quantization|tools|transformers)/.*
    | .*\.(?:pyi|pyx|pxd|pxi|c|h)
    # These depend on the host that installed them. authres has no wheel, so its metadata is made there.
    | bin/.* | [^/]+\.dist-info/(?:RECORD|INSTALLER|REQUESTED) | authres-[^/]+\.dist-info/.*
    """,
    re.VERBOSE,
)


def pins(name: str) -> Path:
    return INFRA / "pins" / f"{name}.txt"


def install(name: str, python: str, folder: Path) -> None:
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--target", str(folder)]
    command += ["--python-version", python, "--only-binary", ":all:", "--no-binary", "authres"]
    command += [*(f"--platform={platform}" for platform in PLATFORMS), "--requirement", str(pins(name))]
    ran = subprocess.run(command, capture_output=True, text=True)
    if ran.returncode:
        lines = ran.stderr.strip().splitlines()
        cause = next((line for line in lines if line.startswith("ERROR")), lines[-1] if lines else "pip was stopped")
        raise Unavailable(f"Cannot install the {name}'s libraries: {cause}")
    for path, inner in files_in(folder):
        if UNUSED.fullmatch(inner):
            path.unlink()


def files_in(folder: Path) -> list[tuple[Path, str]]:
    """Each file with its name in an archive, in the same order on every host."""
    found = ((path, path.relative_to(folder).as_posix()) for path in folder.rglob("*") if path.is_file())
    return sorted(found, key=lambda file: file[1])
