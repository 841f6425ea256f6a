PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo install test lint constraints

demo: $(INSTALLED)
	$(BIN)/intentscope discover examples/support_log.csv \
		--classify "My parcel still hasn't turned up, where is it?" \
		--classify "The battery on my e-bike won't hold a charge any more" \
		--classify "Can I talk to a real person, please?" \
		--classify "Who won the football last night?"
	@echo "To browse these intents and use the API, run $(BIN)/intentscope serve and open http://127.0.0.1:8000"

install: $(INSTALLED)

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pins what pyproject.toml needs, at the versions that .venv has. To upgrade a package, install it there first.
constraints:
	$(BIN)/pip list --format freeze --exclude-editable | sed 's/+.*//' > .venv/versions.txt
	$(BIN)/pip install --quiet --dry-run --ignore-installed --report .venv/needed.json -c .venv/versions.txt '.[dev]'
	$(BIN)/python -c "$$WRITE_PINS" < .venv/needed.json > constraints.txt

define WRITE_PINS
import json, sys
needed = [each["metadata"] for each in json.load(sys.stdin)["install"] if not each["is_direct"]]
print("# Written by `make constraints`.")
print(*sorted(f"{each['name'].lower()}=={each['version'].partition('+')[0]}" for each in needed), sep="\n")
endef
export WRITE_PINS

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed. Name one, as in: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -c constraints.txt -e '.[dev]'
	touch $@
