#!/bin/sh
# Uploads a test email to a deployment and prints its category, the decision and the reply.
# Usage: post-test-email.sh [FILE] [--stage NAME] [--json]. FILE is .json or .eml, by default test-email.json here.
set -eu

PATH="$(dirname "$(realpath "$0")")/../.venv/bin:$PATH"
exec auto-csr post-test-email "$@"
