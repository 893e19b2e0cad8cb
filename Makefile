PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench slow

demo: .venv/.demo
	@$(BIN)/tablectl demo

test: .venv/.dev
	@deploy/apt-needs mosquitto:mosquitto chromium:chromium openssl:openssl git:git
	$(BIN)/pytest -n 3 --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	@deploy/apt-needs mosquitto:mosquitto
	$(BIN)/python -m hil_tests.bench

# Plays the base games against their known house edges.
slow: .venv/.dev
	$(BIN)/pytest -m slow controller

$(BIN)/pip:
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || deploy/apt-needs python3-venv
	$(PYTHON) -m venv .venv

.venv/.demo: pyproject.toml deploy/constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c deploy/constraints.txt -e ".[demo]"
	@touch $@

.venv/.dev: pyproject.toml deploy/constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c deploy/constraints.txt -e ".[demo,dev]"
	@touch $@ .venv/.demo
