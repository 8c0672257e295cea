PYTHON ?= python3
VENV ?= .venv
RUN = $(VENV)/bin/python
PIP = $(RUN) -m pip install --quiet --constraint constraints.txt
DEMO = training/demo

.PHONY: demo test lint

demo: $(VENV)/.installed
	$(RUN) scripts/fetch_parser.py en_core_web_lg
	$(RUN) -m spacy depre extract assets/demo $(DEMO)

test: $(VENV)/.dev
	$(RUN) scripts/fetch_parser.py en_core_web_sm en_core_web_lg de_core_news_sm
	OMP_NUM_THREADS=1 $(RUN) -m pytest -q -n 2 --dist loadfile -ra --durations 5

lint: $(VENV)/.dev
	$(RUN) -m ruff check .
	$(RUN) -m ruff format --check .
	$(RUN) -m mypy
	$(VENV)/bin/lint-imports

$(VENV)/.installed: setup.cfg constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(PIP) --editable .
	touch $@

$(VENV)/.dev: $(VENV)/.installed
	$(PIP) --editable ".[dev,transformers,pandas,ray,llm,zeroshot,bioc,uima,parquet]"
	touch $@
