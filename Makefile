# Installs missing packages and forwards to CMake, where the build itself is described.
PACKAGES := g++ cmake ninja-build ccache libcli11-dev libfmt-dev libhwy-dev libspdlog-dev libtbb-dev nlohmann-json3-dev
PACKAGES += libzip-dev zlib1g-dev
DEVELOP_PACKAGES := $(PACKAGES) libbenchmark-dev libgmock-dev libgmp-dev libgtest-dev librapidcheck-dev
DEVELOP_PACKAGES += pkgconf python3-jsonschema python3-numpy python3-pytest
LINT_PACKAGES := clang-format clang-tidy git
JOBS ?= $(shell nproc)
BUILD := cmake --build --preset develop --parallel $(JOBS)

.PHONY: demo dist generate test test-tsan lint format configure lint-tools

test: configure
	$(BUILD)
	cmake --install build/develop
	ctest --preset develop --parallel $(JOBS)

test-tsan:
	tools/install-packages $(DEVELOP_PACKAGES)
	cmake --preset tsan
	cmake --build --preset tsan --parallel $(JOBS)
	ctest --preset tsan

dist:
	tools/install-packages $(PACKAGES)
	cmake --preset release
	cmake --build --preset release --parallel $(JOBS)
	cmake --install build/release

demo: dist
	$(CC) examples/aclnn/main.c -o build/aclnn_example -I build/dist/include -L build/dist/lib64 -lascendcl -lnnopbase -lopapi
	LD_LIBRARY_PATH=build/dist/lib64 build/aclnn_example
	@echo
	@echo "A tiled kernel with a tail bug. tolera diff must catch it, which is exit 1:"
	build/dist/bin/tolera diff examples/tail_bug/kernel.npz examples/tail_bug/reference.npz --html build/demo.html; test $$? -eq 1
	@echo
	@echo "The same report as a page: build/demo.html"

generate: configure
	$(BUILD) --target generate

lint: lint-tools configure
	$(BUILD) --target check-format
	$(BUILD) --target tidy -- -k 0

format: lint-tools configure
	$(BUILD) --target format

configure:
	tools/install-packages $(DEVELOP_PACKAGES)
	cmake --preset develop

lint-tools:
	tools/install-packages $(LINT_PACKAGES)
