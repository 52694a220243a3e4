# `make demo` and `make test` install whatever is missing, build, and run.

PYTHON ?= python3
VENV ?= .venv
BUILD ?= build
ARM_BUILD ?= $(BUILD)/aarch64
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
# `make lint TIDY=PATTERN` runs clang-tidy only on the compiled files that match.
TIDY ?= .

# `make bench` installs each peer that is not given here as an interpreter that has it.
PEERS ?= $(BUILD)/peers
TF2_PYTHON ?= $(PEERS)/tf2/bin/python
JAX_PYTHON ?= $(PEERS)/jax/bin/python
TORCH_PYTHON ?= $(PEERS)/torch/bin/python
JAX_CUDA_PYTHON ?= $(PEERS)/jax-cuda/bin/python
ONNX_PYTHON ?= $(PEERS)/onnx/bin/python
# `make bench-ops` also times what TensorFlow 2 lacks, such as Estimators, if this has 1.15.
TF1_PYTHON ?=
BENCH_FLAGS ?=

# `make bench-gpu` installs this extra of suiro; cuda12 is for drivers older than version 580.
CUDA_EXTRA ?= cuda

# `make gpu-bundle` builds the extension again, here, for the Python of the other machine.
BUNDLE_PYTHON ?= python3.12
BUNDLE_BUILD ?= $(BUILD)/bundle

# `make check-kernels` takes the programs that the stand-in for a GPU dumped here.
KERNELS ?= $(BUILD)/kernels

# `make fuzz` gives each of PARSERS this long; none means all.
FUZZ_SECONDS ?= 600
PARSERS ?=

BIN := $(VENV)/bin
LIBRARY_PACKAGES := libfmt-dev libhwy-dev libeigen3-dev libprotobuf-dev zlib1g-dev libsnappy-dev \
                    libpng-dev libjpeg-dev libgif-dev libre2-dev libfarmhash-dev libisal-dev
BUILD_PACKAGES := g++ cmake ninja-build protobuf-compiler python3-dev python3-venv \
                  $(LIBRARY_PACKAGES) libgtest-dev libbenchmark-dev
CPP_FILES = $(shell find include src plugins python/bindings tests examples tools bench \
                         -name '*.cc' -o -name '*.h')

# The steps share one build tree, and Ninja runs its own jobs in parallel.
.NOTPARALLEL:
.PHONY: help demo test interop bench bench-ops bench-files lint format ops check-ops build configure packages clean
.PHONY: wheel check-package aarch64 bench-cpp bench-cores bench-scaling mpi check-kernels
.PHONY: test-gpu bench-gpu gpu-bundle
.PHONY: clang sanitize fuzz build-address build-thread build-fuzzing

help:
	@echo "make demo     Build and run the examples"
	@echo "make test     Build and run every test"
	@echo "make test-gpu Test the GPU back end, on a card or else on a stand-in for one"
	@echo "make interop  Exchange models with TensorFlow 2, installed in an environment of its own"
	@echo "make bench    Time suiro beside TensorFlow 2, JAX, PyTorch and ONNX Runtime"
		@echo "              (make bench-ops times every op and task beside TensorFlow, worst first)"
	@echo "              (make bench-files MODELS=FOLDER times trained models from a folder)"
	@echo "              (make bench-cpp times a C++ program's start and its warm run)"
	@echo "              (make bench-cores measures on two cores, and projects to sixteen)"
	@echo "              (make bench-scaling times training on one and two MPI ranks)"
	@echo "              (make bench-gpu times training on a GPU, beside JAX and PyTorch)"
	@echo "make wheel    Build a self-contained wheel in dist/"
	@echo "              (make check-package installs and uses it, and the C++ package)"
	@echo "              (make gpu-bundle packs one with the GPU tests and benchmark)"
	@echo "make aarch64  Cross-compile for 64-bit ARM, and run the C++ tests under qemu"
	@echo "make sanitize Run the C++ tests under sanitizers, and fuzz each parser briefly"
	@echo "make fuzz     Fuzz each parser for ten minutes"
	@echo "make lint     Check formatting, lint and types"
	@echo "make format   Format the sources"
	@echo "make ops      Regenerate include/suiro/ops.h from the op registry"
	@echo "make clean    Remove the build and the virtual environment"

demo: configure
	@tools/install_packages dataset-fashion-mnist
	cmake --build $(BUILD) -j $(JOBS) --target _engine examples
	@$(BIN)/python -m compileall -q python/suiro
	$(BIN)/python examples/concepts.py
	$(BUILD)/examples/counter
	$(BUILD)/examples/spirals
	$(BIN)/suiro run examples/fashion_cnn.py

test: mpi build
	@tools/install_packages graphviz fonts-liberation locales
	ctest --test-dir $(BUILD) --output-on-failure
	$(BIN)/pytest

test-gpu: mpi build
	SUIRO_BUILD=$(BUILD) tests/gpu/run $(BIN)/python
	if [ -d $(KERNELS) ]; then $(MAKE) check-kernels; fi

# The real NVRTC needs no card. It comes from NVIDIA's wheel if the machine has none.
check-kernels: configure
	cmake --build $(BUILD) -j $(JOBS) --target compile_kernels
	export SUIRO_CACHE_DIR=$(BUILD)/nvrtc_cache \
	  SUIRO_NVIDIA_PACKAGES="$$($(BIN)/python -c 'import site; print(site.getsitepackages()[0])')/nvidia"; \
	$(BUILD)/compile_kernels > /dev/null 2>&1 \
	  || $(BIN)/pip install --quiet --disable-pip-version-check 'nvidia-cuda-nvrtc>=13,<14'; \
	$(BUILD)/compile_kernels $(KERNELS)

interop: build $(patsubst %/bin/python,%/installed,$(filter $(PEERS)/%,$(TF2_PYTHON)))
	tests/interop/run $(BIN)/python "$(TF2_PYTHON)" $(BUILD)/tensorflow/libtensorflow.so

# Unoptimised, the emulated vectors and EveryOp would take a quarter of an hour; `make fuzz` has them.
sanitize: build-address build-thread
	seq 0 $$(($(JOBS) - 1)) | xargs -P $(JOBS) -I % env GTEST_TOTAL_SHARDS=$(JOBS) GTEST_SHARD_INDEX=% \
	  ASAN_OPTIONS=allocator_may_return_null=1 $(BUILD)/address/tests/cpp/suiro_tests --gtest_brief=1 \
	  --gtest_filter='-EveryOp.*:*/EMU128'
	TSAN_OPTIONS=halt_on_error=1 $(BUILD)/thread/tests/cpp/suiro_tests --gtest_brief=1 \
	  --gtest_filter='*Thread*:Parallel.*'
	tests/fuzz/run $(BUILD)/address 0

fuzz: build-fuzzing
	ASAN_OPTIONS=allocator_may_return_null=1 $(BUILD)/fuzzing/tests/cpp/suiro_tests --gtest_brief=1
	tests/fuzz/run $(BUILD)/fuzzing $(FUZZ_SECONDS) $(PARSERS)

build-address: SANITIZED := -DSUIRO_SANITIZE=address
build-thread: SANITIZED := -DSUIRO_SANITIZE=thread
build-fuzzing: SANITIZED := -DSUIRO_SANITIZE=address -DCMAKE_BUILD_TYPE=RelWithDebInfo
build-address build-thread build-fuzzing: build-%: packages clang
	@cmake -S . -B $(BUILD)/$* -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++ \
	  $(SANITIZED) -DSUIRO_TESTS=ON -DSUIRO_MPI=OFF -DSUIRO_C_API=OFF $(CMAKE_FLAGS)
	cmake --build $(BUILD)/$* -j $(JOBS) --target suiro_tests $(if $(filter thread,$*),,suiro_fuzz)

bench: configure $(patsubst %/bin/python,%/installed,\
                   $(filter $(PEERS)/%,$(TF2_PYTHON) $(JAX_PYTHON) $(TORCH_PYTHON)))
	cmake --build $(BUILD) -j $(JOBS) --target _engine suiro_peak
	@$(BIN)/python -m compileall -q python/suiro
	$(BIN)/python bench/run.py --tf2 "$(TF2_PYTHON)" --jax "$(JAX_PYTHON)" \
	  --torch "$(TORCH_PYTHON)" --peak $(BUILD)/bench/suiro_peak --out $(BUILD)/bench $(BENCH_FLAGS)

bench-ops: configure $(patsubst %/bin/python,%/installed,$(filter $(PEERS)/%,$(TF2_PYTHON)))
	cmake --build $(BUILD) -j $(JOBS) --target _engine suiro_c_api_bench suiro_latency
	@$(BIN)/python -m compileall -q python/suiro
	-$(BUILD)/bench/suiro_latency
	$(BIN)/python bench/ops/compare.py --tf2 "$(TF2_PYTHON)" --tf1 "$(TF1_PYTHON)" \
	  --c-api $(BUILD)/bench/suiro_c_api_bench --out $(BUILD)/bench $(BENCH_FLAGS)

bench-files: configure $(patsubst %/bin/python,%/installed,\
                         $(filter $(PEERS)/%,$(TF2_PYTHON) $(ONNX_PYTHON)))
	$(if $(MODELS),,$(error give MODELS=FOLDER, a folder with a models.json; see docs/performance.md))
	cmake --build $(BUILD) -j $(JOBS) --target _engine
	@$(BIN)/python -m compileall -q python/suiro
	$(BIN)/python bench/model_files.py "$(MODELS)" --tf2 "$(TF2_PYTHON)" --onnx "$(ONNX_PYTHON)" \
	  --out $(BUILD)/bench/files $(BENCH_FLAGS)

bench-gpu: configure $(patsubst %/bin/python,%/installed,\
                       $(filter $(PEERS)/%,$(JAX_CUDA_PYTHON) $(TORCH_PYTHON)))
	$(BIN)/pip install --quiet --disable-pip-version-check 'suiro[$(CUDA_EXTRA)]'
	cmake --build $(BUILD) -j $(JOBS) --target _engine
	@$(BIN)/python -m compileall -q python/suiro
	$(BIN)/python bench/gpu.py --jax "$(JAX_CUDA_PYTHON)" --torch "$(TORCH_PYTHON)" \
	  --out $(BUILD)/bench $(BENCH_FLAGS)

bench-cpp: configure
	cmake --build $(BUILD) -j $(JOBS) --target suiro_latency
	$(BUILD)/bench/suiro_latency

bench-cores: configure
	cmake --build $(BUILD) -j $(JOBS) --target _engine
	$(BIN)/python bench/projection.py $(BENCH_FLAGS)

bench-scaling: mpi configure
	cmake --build $(BUILD) -j $(JOBS) --target _engine
	$(BIN)/python bench/scaling.py $(BENCH_FLAGS)

wheel: mpi configure
	cmake --build $(BUILD) -j $(JOBS) --target python_package
	$(BIN)/python tools/build_wheel.py $(BUILD) dist

gpu-bundle:
	@command -v $(BUNDLE_PYTHON) > /dev/null \
	  || { echo "$(BUNDLE_PYTHON) was not found; give BUNDLE_PYTHON=INTERPRETER"; exit 1; }
	$(MAKE) configure PYTHON=$(BUNDLE_PYTHON) BUILD=$(BUNDLE_BUILD) VENV=$(BUNDLE_BUILD)/venv \
	  CMAKE_FLAGS="-DSUIRO_MPI=OFF $(CMAKE_FLAGS)"
	cmake --build $(BUNDLE_BUILD) -j $(JOBS) --target python_package
	$(BUNDLE_BUILD)/venv/bin/python tools/build_wheel.py $(BUNDLE_BUILD) $(BUNDLE_BUILD)/wheel
	$(BUNDLE_BUILD)/venv/bin/python tools/gpu_bundle/pack.py $(BUNDLE_BUILD)/wheel/suiro-*.whl \
	  dist/suiro-gpu.pyz

check-package: mpi build wheel
	@tools/install_packages clang git pkg-config
	tests/package/check_library $(BUILD)
	tests/package/check_python $(BUILD) dist/suiro-*.whl $(BIN)/python

aarch64: $(ARM_BUILD)/sysroot/unpacked
	cmake -S . -B $(ARM_BUILD) -G Ninja --log-level=WARNING --toolchain cmake/aarch64.cmake \
	  -DCMAKE_FIND_ROOT_PATH="$(abspath $(<D))" -DSUIRO_TESTS=ON $(CMAKE_FLAGS)
	cmake --build $(ARM_BUILD) -j $(JOBS)
	ctest --test-dir $(ARM_BUILD) --output-on-failure

$(ARM_BUILD)/sysroot/unpacked:
	@tools/install_packages cmake ninja-build protobuf-compiler g++-aarch64-linux-gnu qemu-user
	tools/unpack_arm64 $(@D) $(LIBRARY_PACKAGES) libgtest-dev
	@touch $@

$(PEERS)/%/installed: bench/peers/%.txt | packages
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

# clang-tidy reads headers that the build generates.
lint: build
	@tools/install_packages clang-format clang-tidy
	@clang-format --dry-run --Werror $(CPP_FILES)
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/mypy --ignore-missing-imports bench/*.py
	$(BIN)/mypy --ignore-missing-imports bench/ops

	@sed -n 's/^ *"file": "\(.*\)",*$$/\1/p' $(BUILD)/compile_commands.json | sort -u \
	  | grep -v -e '\.pb\.cc$$' -e /nanobind/ | grep -E '$(TIDY)' | xargs -d '\n' -P $(JOBS) -n 1 \
	    clang-tidy --quiet -p $(BUILD) --config-file=.clang-tidy --extra-arg=-Wno-error

format: $(VENV)/installed
	@tools/install_packages clang-format
	@clang-format -i $(CPP_FILES)
	$(BIN)/ruff format

ops: $(BUILD)/ops.h
	cmp -s $< include/suiro/ops.h || cp $< include/suiro/ops.h

check-ops: $(BUILD)/ops.h
	@diff include/suiro/ops.h $< || { echo "include/suiro/ops.h is stale; run make ops"; exit 1; }

$(BUILD)/ops.h: configure
	@tools/install_packages clang-format
	cmake --build $(BUILD) -j $(JOBS) --target generate_ops
	$(BUILD)/generate_ops > $@.unformatted
	clang-format --assume-filename=include/suiro/ops.h < $@.unformatted > $@

build: configure
	cmake --build $(BUILD) -j $(JOBS)
	@$(BIN)/python -m compileall -q python/suiro

configure: $(VENV)/installed
	@cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING -DSUIRO_PYTHON=ON -DSUIRO_TESTS=ON \
	  -DSUIRO_EXAMPLES=ON -DSUIRO_BENCHMARKS=ON \
	  -DPython_EXECUTABLE="$(abspath $(BIN))/python" $(CMAKE_FLAGS)

# pip only links the checkout into the environment; the extension comes from the build tree.
$(VENV)/installed: pyproject.toml | packages
	$(PYTHON) -m venv $(VENV)
	SKBUILD_WHEEL_CMAKE=false SKBUILD_EDITABLE_MODE=inplace \
	  $(BIN)/pip install --quiet --disable-pip-version-check --editable '.[all,dev]'
	@touch $@

packages:
	@tools/install_packages $(BUILD_PACKAGES)

# Only the plugin for training on several machines needs these, so `make demo` goes without.
mpi:
	@tools/install_packages libopenmpi-dev openmpi-bin iproute2

clang:
	@tools/install_packages clang libclang-rt-dev llvm

clean:
	rm -rf $(BUILD) $(VENV) python/suiro-stubs python/suiro/*.so python/suiro/_src/*/*.bin
