# .python-version names the newest Python for which ROS has wheels.
NEWEST := $(file < .python-version)
PYTHON ?= $(shell python$(NEWEST) -V >/dev/null 2>&1 && echo python$(NEWEST) || echo python3)
BIN := .venv/bin
DEMO_STEPS ?= 20000
DEMO_RUN := runs/demo_$(shell date +%Y-%m-%d_%H-%M-%S)

# A sourced ROS 2 is used as it is, with its own Python. Otherwise ROS comes from wheels.
ifdef ROS_DISTRO
PYTHON = PYENV_VERSION=system python3
VENV_FLAGS := --system-site-packages
# Its messages were compiled against one major version of NumPy.
PINS := $(shell $(PYTHON) -c 'import numpy; print(f"\"numpy=={numpy.__version__[0]}.*\"")')
else
ROS_EXTRA := ,ros
endif
# From Python 3.14 on, Box2D has to be compiled with swig. No test needs it.
BOX2D_EXTRA := $(shell command -v swig >/dev/null && echo ,box2d)
# Another environment's mark would keep the wheels in this one from finding their libraries.
unexport _ROS_WHEELS_BOOTSTRAP_COMPLETE
# With this set, each process that a test starts would compile all its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo park install test lint bench

demo: .venv/.demo
	$(BIN)/bdpi sim --steps $(DEMO_STEPS) --run-dir $(DEMO_RUN) $(ARGS)
	$(BIN)/bdpi eval $(DEMO_RUN) --episodes 20

park: .venv/.demo
	$(BIN)/bdpi sim --task bedroom --model wheelchair_lidar --no-learn --realtime --console $(ARGS)

install: .venv/.full

# The tests in real time mostly wait, so two cores serve three workers.
test: .venv/.full
	ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST $(BIN)/python -m pytest -n 3 --dist worksteal $(ARGS)

lint: .venv/.full
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.full
	$(BIN)/python benchmarks/update.py

.venv/pyvenv.cfg:
ifdef ROS_EXTRA
	@$(PYTHON) -c 'import sys; sys.version_info[:2] <= tuple(map(int, "$(NEWEST)".split("."))) or \
	    sys.exit("ROS has no wheels for this Python yet. Install Python $(NEWEST), or give PYTHON=.")'
endif
	$(PYTHON) -m venv $(VENV_FLAGS) .venv
	@$(BIN)/python -c 'import platform, sys; \
	    sys.version_info < (3, 12) and platform.machine() == "x86_64" or \
	    print("PyBullet has no wheel for this Python, and takes some minutes to compile.")'

.venv/.demo: pyproject.toml .venv/pyvenv.cfg
	@echo "Installing into .venv"
	$(BIN)/pip install --quiet --no-compile --editable '.$(if $(ROS_EXTRA),[ros])' $(PINS)
	@touch $@

.venv/.full: pyproject.toml .venv/pyvenv.cfg
	@echo "Installing into .venv, with every extra and the test tools"
	$(BIN)/pip install --quiet --no-compile --editable '.[torch,peers,miniworld,cluster,onnx,dev$(BOX2D_EXTRA)$(ROS_EXTRA)]' $(PINS)
	@touch $@ .venv/.demo
