#!/bin/sh
# Writes the typed Python stubs into the given folder, by default service/. Needs the dev extra.
set -eu
cd "$(dirname "$0")"
out=${1:-../service}
python -m grpc_tools.protoc -I . --python_out="$out" --mypy_out="quiet:$out" plyward/v1/*.proto
python -m grpc_tools.protoc -I . --grpc_python_out="$out" --mypy_grpc_out="quiet:$out" \
    plyward/v1/search.proto
