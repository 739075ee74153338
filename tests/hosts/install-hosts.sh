#!/bin/sh
# Installs the agent hosts that the tests drive into .hosts/, at pinned versions. A second run does nothing.
set -eu

NODE_HOSTS="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0"
HERMES="hermes-agent[mcp]==0.19.0"

root=$(cd "$(dirname "$0")/../.." && pwd)
hosts="$root/.hosts"
python="${PYTHON:-$root/.venv/bin/python}"

installed() { [ "$(cat "$hosts/$1/.installed" 2>/dev/null)" = "$2" ]; }

install_node_hosts() {
    mkdir -p "$hosts/node"
    # shellcheck disable=SC2086 # one argument a package
    npm install --prefix "$hosts/node" --no-audit --no-fund --no-package-lock --loglevel=error $NODE_HOSTS
    echo "$NODE_HOSTS" >"$hosts/node/.installed"
}

install_hermes() {
    "$python" -m venv --clear --without-pip "$hosts/hermes"
    if "$python" -c "import uv" 2>/dev/null; then
        "$python" -m uv pip install --quiet --python "$hosts/hermes/bin/python" "$HERMES"
    else
        "$python" -m pip --python "$hosts/hermes/bin/python" install --quiet --no-compile "$HERMES"
    fi
    echo "$HERMES" >"$hosts/hermes/.installed"
}

{ installed node "$NODE_HOSTS" || install_node_hosts; } &
node_job=$!
installed hermes "$HERMES" || install_hermes
wait "$node_job"
