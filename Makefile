PYTHON ?= python3
BIN := .venv/bin
BENCHMARKS ?= run idle side_pane review watcher fleet history codex city runaways day_hold steering guard_memory soak

.PHONY: demo lint quick quick-tests test lowest bench pictures setup

demo: .venv/installed
	-@command -v tmux >/dev/null || scripts/system-packages tmux
	$(BIN)/cockpit demo

lint: .venv/developing node_modules/.package-lock.json
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/pyright
	npm run --silent check

quick: .venv/developing
	$(MAKE) --jobs 2 lint quick-tests

quick-tests:
	scripts/loopback-only $(BIN)/pytest -q -n 3 -m 'not (tmux or browser or client or slow)'

test: setup lint
	scripts/loopback-only $(BIN)/pytest -n 3
	$(MAKE) lowest

# The lowest versions that we declare have wheels only for the lowest Python.
ifeq ($(shell $(PYTHON) -c 'import sys; print(sys.version_info[:2])'),(3, 11))
lowest: setup .venv/lowest/installed
	scripts/loopback-only .venv/lowest/bin/python -m pytest -n 3 --ignore tests/e2e/client --ignore tests/e2e/test_packaging.py
else
lowest:
	@echo "The lowest versions of our dependencies are tested on Python 3.11 alone."
endif

bench: setup
	@command -v faketime >/dev/null || scripts/system-packages faketime
	$(BIN)/python benchmarks/peers.py
	for each in $(BENCHMARKS); do scripts/loopback-only $(BIN)/python benchmarks/$$each.py || missed=1; done; \
	exit $${missed:-0}

pictures: setup
	$(BIN)/python scripts/pictures.py
	$(BIN)/python scripts/demo_pictures.py
	$(BIN)/python scripts/sessions_picture.py
	$(BIN)/python scripts/city_pictures.py

setup: .venv/developing node_modules/.package-lock.json
	scripts/system-packages
	cd tests && "$(CURDIR)/$(BIN)/python" -m support.rig

node_modules/.package-lock.json: package-lock.json
	@command -v npm >/dev/null || scripts/system-packages npm
	npm ci --silent --ignore-scripts

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11+: make PYTHON=python3.12")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || scripts/system-packages python3-venv
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

# The packaging tests install from these wheels, so that no test needs a network.
.venv/developing: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/pip download --quiet --dest .venv/wheels . 'setuptools>=77'
	touch $@

# It has the package and its dependencies. The test tools come from the other environment, which it reads last.
.venv/lowest/installed: .venv/developing scripts/lowest.py
	$(PYTHON) -m venv --clear --without-pip .venv/lowest
	$(BIN)/pip --python .venv/lowest/bin/python install --quiet --editable . $$($(BIN)/python scripts/lowest.py)
	echo $(CURDIR)/.venv/lib/python3.11/site-packages > .venv/lowest/lib/python3.11/site-packages/tools.pth
	touch $@
