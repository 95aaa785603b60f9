# Python 3.11 is preferred, as the newest for which PyBullet has a wheel.
PYTHON ?= $(shell python3.11 -V >/dev/null 2>&1 && echo python3.11 || echo python3)
BIN := .venv/bin
DEMO_STEPS ?= 20000
DEMO_RUN := runs/demo_$(shell date +%Y-%m-%d_%H-%M-%S)

# A sourced ROS 2 is used as it is, with its own Python. Otherwise ROS comes from wheels.
ifdef ROS_DISTRO
PYTHON = python3
VENV_FLAGS := --system-site-packages
# Its messages were compiled against one major version of NumPy.
PINS := $(shell python3 -c 'import numpy; print(f"\"numpy=={numpy.__version__[0]}.*\"")')
else
ROS_EXTRA := ,ros
endif
# Another environment's mark would keep the wheels in this one from finding their libraries.
unexport _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: demo park install test lint bench

demo: .venv/.demo
	$(BIN)/bdpi sim --steps $(DEMO_STEPS) --run-dir $(DEMO_RUN) $(ARGS)
	$(BIN)/bdpi eval $(DEMO_RUN) --episodes 20

park: .venv/.demo
	$(BIN)/bdpi sim --task bedroom --model wheelchair_lidar --no-learn --realtime --console $(ARGS)

install: .venv/.full

test: .venv/.full
	ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST $(BIN)/python -m pytest -n 2 --dist worksteal $(ARGS)

lint: .venv/.full
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.full
	$(BIN)/python benchmarks/update.py

.venv/pyvenv.cfg:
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
	$(BIN)/pip install --quiet --no-compile --editable '.[torch,peers,box2d,miniworld,cluster,onnx,dev$(ROS_EXTRA)]' $(PINS)
	@touch $@ .venv/.demo
