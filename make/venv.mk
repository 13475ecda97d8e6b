# The Python packages of the tests, linters and benchmarks.
VENV ?= .venv
PYTHON := $(VENV)/bin/python

# $(VENV)/NAME.installed stands for the packages of requirements/NAME.txt.
$(VENV)/%.installed: requirements/%.txt | $(PYTHON)
	flock $(VENV) $(PYTHON) -m pip install --quiet --no-compile -r $<
	@touch $@

$(PYTHON):
	python3 -m venv $(VENV)

# PsychoPy's importer needs few of its dependencies, and little of its code need be compiled.
$(VENV)/psychopy.installed: requirements/psychopy.txt $(VENV)/test.installed
	flock $(VENV) $(PYTHON) -m pip install --quiet --no-deps --no-compile -r $<
	@touch $@
