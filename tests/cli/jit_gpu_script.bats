#!/usr/bin/env bats
# The script for GPU machines and the replay of its recordings, against the test doubles.
# shellcheck disable=SC2154,SC2030,SC2031

load helpers
load jit_helpers

DOUBLES_RECORDING=$GPU_INPUTS/recordings/test-double-9.0.tsv

setup_file() {
	export GPU_TEST_NVCC='' GPU_TEST_PYTHON='' GPU_TEST_OUTPUT=out
}

# usage: gpu_script STATUS
gpu_script() {
	run "-$1" "$GPU_INPUTS/run" "$FATSCOPE"
}

# usage: replay STATUS RECORDING
replay() {
	run "-$1" "$PYTHON" "$GPU_INPUTS/replay.py" "$FATSCOPE" "$BUILD_DIR/libcuda-double" "$2"
}

use_program_doubles() {
	export GPU_TEST_NVCC=$ROOT/tests/tools/nvcc-double
	export GPU_TEST_RUNNER=$ROOT/tests/tools/runtime-double
}

# usage: use_torch_double LIBRARY...
use_torch_double() {
	mkdir -p site/torch/lib
	cp "$@" "$FIXTURES/cpu-only.so" site/torch/lib
	echo "__version__ = '0.0+double'" >site/torch/version.py
	echo 'raise SystemExit("torch was imported")' >site/torch/__init__.py
	export GPU_TEST_PYTHON=$PYTHON PYTHONPATH=$PWD/site
}

@test "every recording agrees with our rules and with the double" {
	for recording in "$GPU_INPUTS"/recordings/*.tsv; do
		replay 0 "$recording"
		case ${recording##*/} in
		test-double-*) assert_line '^test double: ' ;;
		*) assert_line '^hardware: ' ;;
		esac
	done
}

@test "the replay says whether the rules or the double are wrong" {
	local loaded='"status": "loaded", "cause": null, "error": null'
	local refused='"status": "failed", "cause": "no_image", "error": "CUDA_ERROR_NO_BINARY_FOR_GPU"'
	sed -e "/situations\/sm_80.fatbin/s/$refused/$loaded/" \
		-e '/broken.ptx/s/ERROR_INVALID_PTX/ERROR_INVALID_SOURCE/' \
		-e '/^program.linked-with-ptx/s/ran/refused/' \
		-e '/suffixes.fatbin/s/"container": 1/"container": 2/' "$DOUBLES_RECORDING" >edited.tsv
	replay 1 edited.tsv
	assert_line '^rules: .*sm_80.fatbin, container 1: predicted no_image, but the driver gave a module'
	assert_line '^double: .*broken.ptx.* error is CUDA_ERROR_INVALID_PTX, but .*INVALID_SOURCE'
	assert_line '^rules: the program linked-with-ptx: check says jit, but it refused'
	assert_line '^rules: .*suffixes.fatbin, container 2: jit no longer tries it'
	head -n 20 "$DOUBLES_RECORDING" >cut.tsv
	replay 1 cut.tsv
	assert_line 'not a whole recording'
}

@test "the script passes on an old double with few tools, and says what it skips" {
	mkdir bin
	for tool in sed grep dirname date mkdir timeout; do
		ln -s "$(command -v $tool)" bin
	done
	use_libcuda_double 3.5 11.4
	run -0 env PATH="$PWD/bin" "$GPU_INPUTS/run" "$FATSCOPE"
	assert_lacks "$output" 'not found'
	assert_line 'broken.ptx, .*error: CUDA_ERROR_INVALID_PTX, log: test double'
	assert_line '^SKIP real programs: there is no nvcc'
	assert_line '^SKIP PyTorch'
	assert_line '^(SKIP|PASS) embedded PTX'
}

@test "the script tries images, programs and torch, and its recording replays" {
	use_libcuda_double 9.0 13.2
	use_program_doubles
	use_torch_double "$FIXTURES"/lib{demo,linked}.so
	gpu_script 0
	assert_line 'concat.fatbin, .*status: loaded.*predicted: native, agrees: true'
	assert_line "^PASS check says 'jit' of the program linked-with-ptx, and its run agrees"
	assert_line "^PASS check says 'none' of the program linked-without-ptx, and its run agrees"
	assert_line '^Sampling .* each of 2 libraries, for 1[0-9]+ s at most'
	assert_line '^PASS libdemo.so: the driver does as predicted for 4 containers'
	assert_line "^PASS check says 'jit' of PyTorch"
	grep -q $'^torch\t0.0+double\tjit$' out/recording.tsv
	replay 0 out/recording.tsv
	assert_line '^test double: .* 8 programs, 0 differences'
}

@test "the script fails when the driver or a program misbehaves" {
	use_program_doubles
	use_torch_double "$FIXTURES/libdemo.so"
	printf '#!/bin/sh\necho ran\n' >always-runs && chmod +x always-runs
	GPU_TEST_RUNNER=$PWD/always-runs DOUBLE_FAULTS=cuFuncLoad=209 gpu_script 1
	assert_line '^FAIL good PTX loads'
	assert_line '^FAIL plain targets'
	assert_line "^FAIL check says 'native' of libdemo.so"
	assert_line '^FAIL the program other-gpu must not run'
	assert_line "^FAIL check says 'none' of the program other-gpu"
	assert_line '^FAIL jit exits with 1 for the program plain'
	assert_line '^FAIL libdemo.so: the driver does not do as predicted'
	assert_line '^that is a wrong yes'
}

@test "the script passes nothing when the driver gives no answers" {
	DOUBLE_FAULTS=cuInit=crash gpu_script 1
	assert_line '^FAIL the driver does not start'
	DOUBLE_FAULTS=cuModuleLoadData=999 gpu_script 1
	assert_line '^FAIL codecs: .* could not be judged'
	assert_line '^FAIL the driver gave no answer for libdemo.so'
}

@test "the script ends on time when the driver hangs" {
	DOUBLE_FAULTS=cuModuleLoadData=hang GPU_TEST_SECONDS=3 gpu_script 1
	assert_line '^no time was left'
	assert_line '^0 passed'
	assert_no_workers
}

@test "the script skips without a GPU, and says why" {
	DOUBLE_GPUS='' gpu_script 0
	assert_line '^SKIP: nothing was tested: the NVIDIA driver finds no GPU'
	use_no_driver
	REQUIRE_GPU=1 gpu_script 1
	assert_line '^SKIP: .* no NVIDIA driver'
	run -2 "$GPU_INPUTS/run" missing
}
