BIN := .venv/bin
READY := .venv/ready
# Notebooks start the first `python` on the path, and progress bars are for people.
export PATH := $(CURDIR)/$(BIN):$(PATH)
export TQDM_DISABLE := 1

.PHONY: book test outputs benchmark

book: $(READY)
	$(BIN)/jupyter-book build --all -W -n --keep-going .

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --nbval

outputs: $(READY)
	$(BIN)/python book/refresh.py $(CHAPTERS)
	$(BIN)/python book/picture.py

benchmark: $(READY)
	$(BIN)/python -m subgoals.benchmark

$(READY): requirements.txt pyproject.toml
	test -x $(BIN)/python || python3 -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	touch $@
