# A thin front to the presets in CMakePresets.json. `make test PRESET=debug` picks another one.

PRESET := default
BUILD := build$(addprefix /,$(filter-out default ci,$(PRESET)))

PREFIX := /usr/local
FOLDERS := core kernels meshes discretization drivers tests

.PHONY: build test demo install package validate test-faults test-gpu test-openfoam lint lint-layers lint-format lint-tidy configure lint-tools clean
.NOTPARALLEL:

build: configure
	cmake --build $(BUILD) --target eddyline

test: configure
	cmake/install-packages chromium
	cmake --build $(BUILD)
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error --parallel "$$(nproc)"

demo: build
	rm -rf $(BUILD)/demo.out
	$(BUILD)/bin/eddyline run examples/jet.toml --output $(BUILD)/demo.out
	@echo "Open $(BUILD)/demo.out/report.html in a browser. For a film, open fields.pvd beside it in ParaView, and press Play."

install: configure
	cmake --build $(BUILD) --target eddyline eddyline_solver eddyline_framework
	cmake --install $(BUILD) --prefix $(PREFIX)

package: configure
	cmake/install-packages dpkg-dev file
	cmake --build $(BUILD) --target eddyline eddyline_solver eddyline_framework
	cd $(BUILD) && cpack

# Renews docs/validation.md. SIZE is cpu or gpu, and CASES a gtest filter such as 'Channel*'. With PRECISION=single
# or double it compares its results with that page instead.
SIZE := cpu
PRECISION := auto
validate: configure
	cmake --build $(BUILD) --target validate
	EDDYLINE_SIZE='$(SIZE)' EDDYLINE_PRECISION='$(PRECISION)' $(BUILD)/bin/validate --gtest_filter='$(or $(CASES),*)'

# The tests of damaged files and killed runs, at length. PRESET=sanitize adds the address and undefined-behaviour checks.
test-faults: configure
	cmake --build $(BUILD) --target test_faults
	EDDYLINE_EFFORT=25 $(BUILD)/bin/test_faults --gtest_filter='$(or $(CASES),*)'

# One program at a time, since programs that share a GPU wait for each other at every launch. Some tests make an
# allocation fail, which is why errors of CUDA's calls do not count. racecheck watches shared memory alone, so it is
# spared the shape of kernel that has none.
GPU_TESTS := test_core test_kernels test_discretization test_solver_api
test-gpu: configure
	nvidia-smi --list-gpus
	cmake --build $(BUILD) --target $(GPU_TESTS)
	for tool in memcheck 'racecheck --kernel-name-exclude kns=thread_per_row'; do for program in $(GPU_TESTS); do \
	  compute-sanitizer --tool $$tool --report-api-errors no --error-exitcode 1 \
	    $(BUILD)/bin/$$program --gtest_filter='*/gpu*' || exit; \
	done; done

# Needs OpenFOAM: a loaded environment, or CONDA_FOAM=DIR for conda-forge's. CASES picks some of the comparisons.
test-openfoam: configure
	cmake --build $(BUILD) --target eddyline eddyline_solver
	tests/openfoam/compare $(BUILD) $(CASES) $(addprefix --conda ,$(CONDA_FOAM))

lint: lint-layers lint-format lint-tidy

lint-layers:
	cmake/check-layers

lint-format: lint-tools
	find $(FOLDERS) examples -regex '.*\.\(cpp\|hpp\|cu\|cuh\|c\|h\|C\|H\)' -exec clang-format --dry-run --Werror {} +

# Every C++ unit that the build has. Headers are checked through the sources that include them.
lint-tidy: lint-tools configure
	sed -n 's/^ *"file": "\(.*\.c[px][px]\)".*/\1/p' $(BUILD)/compile_commands.json | xargs -d '\n' -n 1 -P "$$(nproc)" clang-tidy -p $(BUILD) --quiet

configure:
	cmake/install-packages
	cmake --preset $(PRESET) -B $(BUILD)

lint-tools:
	cmake/install-packages clang-format clang-tidy

clean:
	rm -rf $(BUILD)
