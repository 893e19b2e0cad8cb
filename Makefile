PYTHON ?= python3
BIN := .venv/bin

.PHONY: cluster demo fleet history systemd test test-arm64 lint quick bench scale slow soak fuzz

demo: .venv/.demo
	@$(BIN)/tablectl demo

test: .venv/.dev
	@deploy/apt-needs mosquitto:mosquitto chromium:chromium openssl:openssl python3 \
		systemd:systemd-analyze udev:udevadm umockdev:umockdev-run cage:cage nginx-light:nginx
	@# The tests start hundreds of processes, and some machines forbid each to keep what it compiled.
	$(BIN)/python -m compileall -q controller drivers hil_tests
	$(BIN)/pytest -n 3 --dist worksteal

# The controller's unit tests, but for the games' property tests and the files that start a process.
quick: .venv/.dev
	$(BIN)/pytest -n 2 --dist worksteal \
		$$(grep -LE 'subprocess|tests\.processes' controller/tests/test_*.py | grep -v properties)

test-arm64: | $(BIN)/pip
	@deploy/apt-needs qemu-user-static:qemu-aarch64-static mmdebstrap:mmdebstrap \
		g++-aarch64-linux-gnu:aarch64-linux-gnu-g++
	deploy/test-arm64

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	@deploy/apt-needs mosquitto:mosquitto git:git
	$(BIN)/python -m hil_tests.bench

# A thousand tables on loopback.
scale: .venv/.dev
	@deploy/apt-needs mosquitto:mosquitto chromium:chromium
	$(BIN)/python -m hil_tests.bench wall outage million

# The fault campaign. It mounts a FUSE file system on a scratch folder.
soak: .venv/.dev
	@deploy/apt-needs mosquitto:mosquitto fuse3:fusermount3 libfaketime
	$(BIN)/pip install --quiet -c deploy/constraints.txt -e ".[soak]"
	$(BIN)/python -m hil_tests.soak

fuzz: .venv/.dev
	$(BIN)/pip install --quiet -c deploy/constraints.txt -e ".[fuzz]"
	$(BIN)/python -m hil_tests.fuzz

# Kills the nodes of a RabbitMQ cluster under play.
cluster: .venv/.dev
	@deploy/apt-needs openssl:openssl iproute2:ss procps:ps
	hil_tests/cluster/with-rabbitmq .venv/rabbitmq $(BIN)/pytest -m slow -s hil_tests/cluster

# Runs every Ansible playbook on three scratch roots.
fleet: .venv/.dev
	@deploy/apt-needs mosquitto:mosquitto systemd:systemd-sysusers
	$(BIN)/pytest -m slow hil_tests/test_playbooks.py

# Boots Debian 12 and 13 in containers, and installs tables on them. It needs root and a full clone.
systemd: .venv/.dev
	@deploy/apt-needs systemd-container:systemd-nspawn mmdebstrap:mmdebstrap openssh-client:ssh git:git
	$(BIN)/pytest -m slow -s hil_tests/systemd

# Upgrades from each earlier release, and runs it beside this one. It needs a full clone.
history: .venv/.dev
	@deploy/apt-needs mosquitto:mosquitto systemd:systemd-sysusers git:git
	$(BIN)/pytest -m history

# Plays the base games against their known house edges.
slow: .venv/.dev
	$(BIN)/pytest -m slow -s controller

$(BIN)/pip:
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || deploy/apt-needs python3-venv
	$(PYTHON) -m venv .venv

.venv/.demo: pyproject.toml deploy/constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c deploy/constraints.txt -e ".[demo]"
	@touch $@

.venv/.dev: pyproject.toml deploy/constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c deploy/constraints.txt -e ".[demo,dev]"
	@touch $@ .venv/.demo
