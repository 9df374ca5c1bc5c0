PYTHON ?= python3
BIN := .venv/bin

.PHONY: play test lint generate bench

# For example: make play ARGS="examples/first_bot.py idle --rounds 3"
play: .venv/.play
	@$(BIN)/fusewire play $(ARGS)

test: .venv/.test .venv-protoc/.ready
	$(BIN)/pytest -n 2 $(ARGS)

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	MYPYPATH=tools $(BIN)/mypy --cache-dir .mypy_cache/tools tools/*.py
	PYTHONPATH=.typing $(BIN)/lint-imports

generate: .venv/.test .venv-protoc/.ready
	$(BIN)/python tools/generate.py
	$(BIN)/python -P -m fusewire.conformance.codec.vectors

bench: .venv/.bench .venv-bench/.ready
	$(BIN)/python benchmarks/bench.py

$(BIN)/pip:
	@$(PYTHON) -m venv .venv

.venv/.play: pyproject.toml | $(BIN)/pip
	@echo "Installing Fusewire into .venv" >&2
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable . >&2
	@touch $@

.venv/.test .venv/.lint .venv/.bench .venv/.tools: .venv/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@ .venv/.play

# The generator's version becomes every user's minimum protobuf and grpcio, so it is old, and kept apart.
.venv-protoc/.ready:
	$(PYTHON) -m venv .venv-protoc
	.venv-protoc/bin/python -m pip install --quiet --disable-pip-version-check grpcio-tools==1.71.0
	@touch $@

# The training peers pin their own versions of our dependencies.
.venv-bench/.ready: benchmarks/peers-training.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@
