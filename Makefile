# A thin front for CMake, the scripts in ci/ and the Python in plots/. docs/commands.md lists it all.
# Variables that are not named here, such as PROFILE and PYTHON, reach the scripts as they are.
PRESET ?= default
BUILD ?= $(if $(filter default,$(PRESET)),build,build-$(PRESET))
VOXPIX ?= $(BUILD)/bin/voxpix
VOXPIX_DATA ?= $(CURDIR)/data
JOBS ?= $(shell nproc)
# These come first on the site, and the README's table is from the very first.
HEADLINE = results/reference/h100 results/reference/h200
REFERENCES = $(HEADLINE) $(filter-out $(HEADLINE),$(sort $(wildcard results/reference/*)))
export BUILD VOXPIX VOXPIX_DATA

.PHONY: all configure python plotly latex reproduce measure report paper check-run compare datasets peers test test-wheel test-aarch64 package wheel lint
.NOTPARALLEL:

all: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target voxpix voxpix_library

configure:
	@ci/setup.sh build
	cmake --preset $(PRESET) -B $(BUILD) $(CMAKE_FLAGS)

python:
	+@ci/python.sh -c 'import matplotlib, scipy' 2>/dev/null || ci/setup.sh python

# The report does without its page.
plotly: python
	-@ci/python.sh -c 'import plotly' 2>/dev/null || ci/setup.sh python

# The report does without LaTeX.
latex:
	-@ci/setup.sh latex

reproduce: all plotly latex measure

measure:
	@ci/measure.sh $(SWEEP_FLAGS)

# Without RUN: each reference run's own report, the README's table, and the site with all of them.
report: plotly
ifdef RUN
	@ci/python.sh -m plots report "$$RUN" $(if $(OUT),-o "$$OUT") $(if $(HISTORY),--history "$$HISTORY")
else
	@for run in $(REFERENCES); do ci/python.sh -m plots report $$run || exit; done
	@ci/python.sh -m plots report $(REFERENCES) -o "$${OUT:-results/site}" --readme README.md \
	  $(if $(HISTORY),--history "$$HISTORY")
endif

paper: python latex
	@ci/python.sh -m plots paper

check-run: python
	@ci/python.sh -m plots check "$${RUN:?name a run folder}"

# make turns every failure into status 2, except that with --question it passes on the 1 of a
# regression. The + runs a line all the same.
ifeq ($(MAKECMDGOALS),compare)
MAKEFLAGS += --question
endif
compare: python
	+@ci/compare.sh "$${BASE:?name a run folder or a program}" "$${NEW:?name a run folder or a program}" \
	  $(if $(TOLERANCE),--tolerance "$$TOLERANCE") $(if $(ALLOW),--allow "$$ALLOW") $(if $(OUT),-o "$$OUT") \
	  $(if $(HISTORY),--history "$$HISTORY") $(if $(SWEEP),--sweep "$$SWEEP") --flags="$${SWEEP_FLAGS:-}"

datasets:
	@ci/setup.sh datasets
	ci/python.sh datasets/fetch.py "$$VOXPIX_DATA" $(if $(MIRROR),--mirror "$$MIRROR")

peers:
	@ci/setup.sh peers
	ci/peers.sh

test: configure
	@ci/setup.sh python test
	cmake --build $(BUILD) --parallel $(JOBS)
	OMP_WAIT_POLICY=passive ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure
	OMP_WAIT_POLICY=passive ci/python.sh -m pytest -q
	$(if $(filter asan,$(PRESET)),,$(MAKE) test-wheel)

# Without WHEEL: a wheel for this build's cards alone, whose code ccache already has.
test-wheel: all
	@ci/setup.sh wheel wheel-test
	$(if $(WHEEL),,ci/wheel.sh $(BUILD)/wheel --like $(BUILD))
	ci/test_wheel.sh $(or $(WHEEL),$(BUILD)/wheel/*.whl)

# The library alone, cross-compiled, with its tests under qemu.
test-aarch64:
	@ci/setup.sh build aarch64
	cmake --preset aarch64 $(CMAKE_FLAGS)
	cmake --build build-aarch64 --parallel $(JOBS)
	ctest --test-dir build-aarch64 --parallel $(JOBS) --output-on-failure

package:
	$(MAKE) PRESET=package BUILD=build-package
	cpack --config build-package/CPackConfig.cmake -B build-package

wheel:
	@ci/setup.sh wheel
	ci/wheel.sh dist

lint:
	@ci/setup.sh lint
	$(MAKE) configure CMAKE_FLAGS="$(CMAKE_FLAGS) -DVOXPIX_PYTHON=ON"
	ci/lint_workflows.sh
	ci/lint.sh
