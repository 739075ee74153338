PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python
BUILT_FROM := pyproject.toml Cargo.toml Cargo.lock web/package-lock.json web/index.html \
	$(shell find rust web/src hooks/hook.rs -type f)

.PHONY: run test check types pins browser hosts

# Install everything and open the map of this checkout.
run: .venv/.installed
	$(BIN)/graphlin

test: .venv/.tools browser hosts
	$(BIN)/pytest --numprocesses auto --dist loadfile --durations 10 $(ARGS)

check: .venv/.tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	GRAPHLIN_DATA_DIR=$(abspath .venv/state) $(BIN)/graphlin check
	cargo fmt --check
	PYO3_PYTHON=$(abspath $(BIN)/python) cargo clippy --quiet --locked --all-targets -- -D warnings
	$(BIN)/python web/generate_types.py --check
	npm --prefix web run check

# Write the viewer's TypeScript types from the Python classes.
types: .venv/.installed
	$(BIN)/python web/generate_types.py

pins: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml requirements-dev.in --output-file requirements.txt

browser:
	@command -v chromium >/dev/null || { \
		command -v apt-get >/dev/null || { echo "The tests need chromium on PATH: install it." >&2; exit 1; }; \
		as_root=$$([ "$$(id -u)" = 0 ] || echo sudo); \
		$$as_root apt-get update -qq && \
		$$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium >/dev/null; }

hosts: $(BIN)/uv
	tests/hosts/install-hosts.sh

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.txt uv

.venv/.installed: $(BIN)/uv requirements.txt $(BUILT_FROM)
	$(INSTALL) --constraint requirements.txt --compile-bytecode --reinstall-package graphlin-live --editable .
	$(BIN)/python -m compileall -q graphlin
	touch $@

.venv/.tools: .venv/.installed
	$(INSTALL) --requirement requirements.txt
	touch $@
