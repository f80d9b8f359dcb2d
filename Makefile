# Installs missing packages and forwards to CMake, where the build itself is described.
PACKAGES := g++ cmake ninja-build ccache libcli11-dev libfmt-dev libhwy-dev libspdlog-dev libtbb-dev nlohmann-json3-dev
PACKAGES += libeigen3-dev libpcre2-dev libprotozero-dev libsleef-dev zlib1g-dev
DEVELOP_PACKAGES := $(PACKAGES) libbenchmark-dev libgmock-dev libgmp-dev libgtest-dev librapidcheck-dev
DEVELOP_PACKAGES += pkgconf python3-jsonschema python3-numpy python3-pytest
DEVELOP_PACKAGES += python3-dev python3-venv
LINT_PACKAGES := clang-format clang-tidy git
FUZZ_SECONDS ?= 15
JOBS ?= $(shell nproc)
BUILD := cmake --build --preset develop --parallel $(JOBS)
VENV := build/venv
PEERS_VENV ?= build/peers-venv
# It takes gigabytes, so it is kept from one checkout to the next.
FRAMEWORKS_VENV ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tolera/frameworks
PYTHON_FILES = $(shell git grep -lE --untracked '^\#!.*python' -- ':!*.py' ':!*.md') $(shell git ls-files -co --exclude-standard '*.py' '*.pyi')

.PHONY: gpu-bundle bench bench-peers lint-python wheel demo dist generate test test-tsan lint format configure lint-tools

test: configure
	$(BUILD)
	cmake --install build/develop
	ctest --preset develop --parallel $(JOBS)

test-tsan:
	tools/install-packages $(DEVELOP_PACKAGES)
	cmake --preset tsan
	cmake --build --preset tsan --parallel $(JOBS)
	ctest --preset tsan

.PHONY: test-sanitize fuzz test-aarch64 test-current configure-sanitize

# AddressSanitizer's stack frames are several times as large as those for which the limits on recursion are set.
test-sanitize: configure-sanitize
	cmake --build --preset sanitize --parallel $(JOBS)
	ulimit -s 32768 && ctest --preset sanitize --parallel $(JOBS)

fuzz: configure-sanitize
	cmake --build --preset fuzz --parallel $(JOBS)
	ctest --preset fuzz --parallel $(JOBS)

configure-sanitize:
	tools/install-packages $(DEVELOP_PACKAGES) clang libclang-rt-dev llvm
	cmake --preset sanitize -DTOLERA_FUZZ_SECONDS=$(FUZZ_SECONDS)

test-aarch64:
	tools/install-packages cmake ninja-build ccache g++-aarch64-linux-gnu qemu-user
	tools/unpack-arm-packages build/arm64-packages $(filter lib% nlohmann% zlib%,$(DEVELOP_PACKAGES))
	cmake --preset aarch64
	cmake --build --preset aarch64 --parallel $(JOBS)
	ctest --preset aarch64 --parallel $(JOBS)

test-current:
	tools/install-packages $(DEVELOP_PACKAGES)
	micromamba create --yes --quiet --prefix $(abspath build/conda-forge) --override-channels -c conda-forge libhwy tbb-devel
	cmake --preset current
	cmake --build --preset current --parallel $(JOBS)
	ctest --preset current --parallel $(JOBS)

dist:
	tools/install-packages $(PACKAGES)
	cmake --preset release $(CMAKE_ARGS)
	cmake --build --preset release --parallel $(JOBS)
	cmake --install build/release

demo: dist
	$(CC) examples/aclnn/main.c -o build/aclnn_example -I build/dist/include -L build/dist/lib64 -lascendcl -lnnopbase -lopapi
	LD_LIBRARY_PATH=build/dist/lib64 build/aclnn_example
	@echo
	@echo "A correct bf16 kernel against its truth in f32, with no option. It must pass:"
	build/dist/bin/tolera diff examples/bf16_kernel/correct.safetensors examples/bf16_kernel/truth.safetensors
	@echo
	@echo "The same kernel, but it counts the padding of its last tile. It must fail, which is exit 1:"
	build/dist/bin/tolera diff examples/bf16_kernel/buggy.safetensors examples/bf16_kernel/truth.safetensors; test $$? -eq 1
	@echo
	@echo "A tiled f32 kernel with a tail bug. It must fail too:"
	build/dist/bin/tolera diff examples/tail_bug/kernel.npz examples/tail_bug/reference.npz --html build/demo.html; test $$? -eq 1
	@echo
	@echo "The same report as a page: build/demo.html"

bench: configure
	$(BUILD) --target operators_bench calls_bench
	build/develop/bench/operators_bench --benchmark_counters_tabular=true
	build/develop/bench/calls_bench

.PHONY: bench-diagnosis
bench-diagnosis: configure
	tools/install-packages time
	$(BUILD) --target tolera_cli
	$(VENV)/bin/python bench/diagnosis.py build/develop/src/cli/tolera

# PARTS="peers files" runs only those; see bench/peers/run.py.
bench-peers: configure
	tools/install-packages time
	tools/python-environment $(PEERS_VENV) peers
	$(BUILD) --target operators_bench calls_bench tolera_cli tolera_python
	PYTHONPATH=build/develop/python $(PEERS_VENV)/bin/python bench/peers/run.py $(PARTS:%=--part %)

.PHONY: bench-verdicts test-kernels test-models test-conversions bench-conversions frameworks

bench-verdicts: frameworks
	$(FRAMEWORKS_VENV)/bin/python -m pip install --quiet --no-deps liger-kernel==0.8.7 expecttest
	PYTHONPATH=build/develop/python:tests/python $(FRAMEWORKS_VENV)/bin/python bench/verdicts/rates.py
	PYTHONPATH=build/develop/python:tests/python $(FRAMEWORKS_VENV)/bin/python bench/verdicts/patterns.py
	PYTHONPATH=build/develop/python $(FRAMEWORKS_VENV)/bin/python bench/verdicts/torch_swap.py

test-kernels: export PYTHONPATH := build/develop/python:tests/python
test-kernels: frameworks
	$(FRAMEWORKS_VENV)/bin/python -m pip install --quiet --no-deps liger-kernel==0.8.7
	$(FRAMEWORKS_VENV)/bin/python -m pytest -q tests/python/frameworks/test_kernel_*.py
	$(FRAMEWORKS_VENV)/bin/python bench/kernels/planted.py
	$(FRAMEWORKS_VENV)/bin/python bench/kernels/shipped.py
	OMP_NUM_THREADS=1 TOLERA_THREADS=1 $(FRAMEWORKS_VENV)/bin/python bench/kernels/cost.py

test-models: frameworks
	PYTHONPATH=build/develop/python $(FRAMEWORKS_VENV)/bin/python bench/verdicts/check_models.py
	PYTHONPATH=build/develop/python $(FRAMEWORKS_VENV)/bin/python bench/verdicts/check_replay.py
	PYTHONPATH=build/develop/python $(FRAMEWORKS_VENV)/bin/python bench/verdicts/check_recording.py
	PYTHONPATH=build/develop/python $(FRAMEWORKS_VENV)/bin/python bench/verdicts/check_content.py
	PYTHONPATH=build/develop/python $(FRAMEWORKS_VENV)/bin/python bench/verdicts/check_gradients.py

CONVERSIONS ?= build/conversions
QUANTISERS_VENV ?= $(CONVERSIONS)/quantisers

test-conversions: frameworks $(CONVERSIONS)/llama.cpp
	$(BUILD) --target tolera_cli
	tools/python-environment $(QUANTISERS_VENV) quantisers
	$(FRAMEWORKS_VENV)/bin/python bench/conversions/check_quantised.py build/develop/src/cli/tolera $(CONVERSIONS) \
	  $(QUANTISERS_VENV)/bin/python
	$(FRAMEWORKS_VENV)/bin/python bench/conversions/check_conversions.py build/develop/src/cli/tolera $(CONVERSIONS)
	$(FRAMEWORKS_VENV)/bin/python bench/conversions/check_onnx.py build/develop/src/cli/tolera

bench-conversions: frameworks $(CONVERSIONS)/llama.cpp
	tools/install-packages time
	$(BUILD) --target tolera_cli
	tools/python-environment $(QUANTISERS_VENV) quantisers
	$(FRAMEWORKS_VENV)/bin/python bench/conversions/time_conversions.py build/develop/src/cli/tolera $(CONVERSIONS) \
	  $(QUANTISERS_VENV)/bin/python
	$(FRAMEWORKS_VENV)/bin/python bench/conversions/time_pairing.py build/develop/src/cli/tolera

$(CONVERSIONS)/llama.cpp:
	micromamba create --yes --quiet --prefix $(abspath $@) --override-channels -c conda-forge 'llama.cpp=*=cpu*'

.PHONY: test-llama bench-llama
LLAMA ?= build/llama
# The package leaves its back ends in site-packages/lib.
WITH_LLAMA = source build/dist/set_env.sh && \
  LD_LIBRARY_PATH="$$(echo $(abspath $(LLAMA))/venv/lib/python*/site-packages/lib):$$LD_LIBRARY_PATH" \
  PYTHONPATH=bench/conversions $(LLAMA)/venv/bin/python

test-llama bench-llama $(LLAMA)/installed: SHELL := bash

test-llama: $(LLAMA)/installed
	$(WITH_LLAMA) bench/llama/check_logits.py $(LLAMA)

bench-llama: $(LLAMA)/installed
	$(WITH_LLAMA) bench/llama/time_tokens.py $(LLAMA)

# As its users install it for an Ascend card.
$(LLAMA)/installed: | dist
	tools/install-packages python3-dev python3-venv
	tools/python-environment $(LLAMA)/venv llama
	source build/dist/set_env.sh && CMAKE_ARGS="-DGGML_CANN=ON -DSOC_TYPE=Ascend910B3" CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) \
	  $(LLAMA)/venv/bin/pip install --no-cache-dir --no-binary llama-cpp-python llama-cpp-python==0.3.38
	touch $@

frameworks: configure
	tools/python-environment $(FRAMEWORKS_VENV) frameworks
	$(BUILD) --target tolera_python

gpu-bundle: configure
	$(BUILD) --target gpu-bundle

generate: configure
	$(BUILD) --target generate

# The settings are those of the develop preset, so that ccache can reuse its objects.
wheel:
	tools/install-packages $(PACKAGES) python3-dev python3-venv
	tools/python-environment $(VENV) develop
	rm -rf build/wheel/unrepaired build/wheelhouse
	CXX=$(or $(filter-out g++,$(CXX)),c++) CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) $(VENV)/bin/python -m build --wheel --no-isolation \
	  --outdir build/wheel/unrepaired -Ccmake.define.CMAKE_COMPILE_WARNING_AS_ERROR=ON -Ccmake.define.TOLERA_FOR_ANY_MACHINE=ON
	PATH="$(abspath $(VENV))/bin:$$PATH" auditwheel repair --wheel-dir build/wheelhouse build/wheel/unrepaired/*.whl

lint-python:
	tools/python-environment $(VENV) develop
	$(VENV)/bin/ruff check $(PYTHON_FILES)
	$(VENV)/bin/ruff format --check $(PYTHON_FILES)
	$(VENV)/bin/mypy $(filter-out tests/%,$(PYTHON_FILES))

lint: lint-tools configure lint-python
	$(BUILD) --target check-format
	$(BUILD) --target tidy -- -k 0

format: lint-tools configure
	$(BUILD) --target format
	$(VENV)/bin/ruff format $(PYTHON_FILES)

configure:
	tools/install-packages $(DEVELOP_PACKAGES)
	tools/python-environment $(VENV) develop
	cmake --preset develop -DTOLERA_PYTHON=ON -DPython_EXECUTABLE=$(abspath $(VENV))/bin/python

lint-tools:
	tools/install-packages $(LINT_PACKAGES)
