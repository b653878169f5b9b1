#!/usr/bin/env bash
# Provides Python 3.11 or later and the grader's libraries, in runtime/ beside source/.
set -eu
umask 022
source=$(cd "$(dirname "$0")" && pwd)
runtime=$(dirname "$source")/runtime

is_recent() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11, 0, "final"))' 2>/dev/null
}

is_ready() {
    is_recent "$1" && "$1" -c "$(<"$source/imports.py")"
}

from_path() {
    for python in python3 python3.13 python3.12 python3.11; do
        is_recent $python && $python -m venv --clear "$runtime" && return
    done
    return 1
}

# Ubuntu 22.04 has Python 3.10, and its python3.11 package is a release candidate.
from_conda_forge() {
    if ! python3 -m pip --version; then
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install -y python3-pip
    fi
    tools=$(mktemp -d)
    trap 'rm -rf "$tools"' EXIT
    python3 -m pip install --no-cache-dir --target "$tools" 'py-rattler>=0.28,<0.29'
    rm -rf "$runtime"
    PYTHONPATH=$tools RATTLER_CACHE_DIR=$tools/cache python3 - "$runtime" <<'PYTHON'
import asyncio, sys
from rattler import VirtualPackage, install, solve

async def main():
    system = VirtualPackage.detect()
    packages = await solve(["conda-forge"], ["python 3.12.*", "pip"], virtual_packages=system)
    await install(packages, sys.argv[1], show_progress=False)

asyncio.run(main())
PYTHON
}

if is_ready python3 2>/dev/null; then
    echo "python3 has all that the grader needs."
    exit
fi
from_path || from_conda_forge
"$runtime/bin/python3" -m pip install --no-cache-dir -r "$source/requirements.txt"
is_ready "$runtime/bin/python3"
