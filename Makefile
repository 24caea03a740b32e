PYTHON ?= python3
BIN := .venv/bin
LOWEST ?= build/lowest
PACKAGES := agents benchmarks cli configs engine envs families web
INSTALL := $(BIN)/python install.py $(if $(CUDA),--cuda)
PYTEST := -m pytest --numprocesses auto --maxprocesses 8 --dist worksteal
DEMO := runs/demo-$(shell date +%Y%m%d-%H%M%S)

.PHONY: help demo test test-lowest lint format precompile install

help:
	@echo "make demo         train an agent for a minute and rank it against the bots"
	@echo "make test         run the tests"
	@echo "make test-lowest  run them with the oldest libraries that pyproject.toml allows"
	@echo "make lint         check style, types and the direction of imports"
	@echo "make format       apply the style"
	@echo "make install      only set up .venv, with every extra"
	@echo "On Linux, CUDA=1 makes the first of these take torch with CUDA, which is several GB."

demo: .venv/train.installed
	$(BIN)/warboard train wwii-half --method value --config quick-value --minutes 1 --seed 0 --out $(DEMO)
	$(BIN)/warboard tournament wwii-half $(DEMO) random greedy search --games 100 --seed 0 \
		--anchor greedy --html $(DEMO).html

test: precompile
	$(BIN)/python $(PYTEST)

# It needs Python 3.11, as the oldest libraries have no builds for a later one.
test-lowest:
	$(PYTHON) -m venv $(LOWEST)
	$(LOWEST)/bin/python install.py --constraints constraints-lowest.txt train bench ray dev
	$(LOWEST)/bin/python -m tests.precompile
	$(LOWEST)/bin/python $(PYTEST)

# Otherwise every test worker would compile every game.
precompile: .venv/dev.installed
	$(BIN)/python -m tests.precompile

# Neither mypy nor import-linter can follow the install's mapping of folders to `warboard.*`.
lint: .venv/dev.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	@mkdir -p build/typing/warboard
	@for name in $(PACKAGES); do ln -sfn ../../../$$name build/typing/warboard/$$name; done
	cd build/typing && ../../$(BIN)/mypy --config-file ../../pyproject.toml warboard
	cd build/typing && ../../$(BIN)/lint-imports --no-cache --no-logo ../../pyproject.toml

format: .venv/dev.installed
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

install: .venv/dev.installed

$(BIN)/pip:
	@$(PYTHON) install.py --check train || { echo "To name another Python: make PYTHON=python3.13"; exit 2; }
	$(PYTHON) -m venv .venv

.venv/train.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) train
	@touch $@

.venv/dev.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) train bench ray dev
	@touch $@ .venv/train.installed
