#!/usr/bin/env bats
# jit against NVIDIA's own header, compiler, stub and user-mode driver. No GPU is needed.
# shellcheck disable=SC2154,SC2030,SC2031

load ../cli/helpers
load ../cli/jit_helpers

setup_file() {
	export GPU_TEST_NVCC='' GPU_TEST_PYTHON='' GPU_TEST_OUTPUT=gpu-test
}

needs_file() {
	[ -e "$1" ] || skip "needs $1: $2"
}

needs_ptxas() {
	needs_file "$CUDA_HOME/bin/ptxas" 'set CUDA_HOME to a toolkit, 13.0 or newer'
	export DOUBLE_PTXAS=$CUDA_HOME/bin/ptxas
}

needs_driver() {
	needs_file "$CUDA_DRIVER/libcuda.so.1" 'make corpus NAMES=driver, or set CUDA_DRIVER'
}

# usage: compare_with_cuda_h HEADER
compare_with_cuda_h() {
	# CC may hold flags.
	# shellcheck disable=SC2086
	$CC -fsyntax-only -I"$ROOT" -I"$CUDA_HOME/include" -DOURS="\"$1\"" -x c - <<-'EOF'
		#include <cuda.h>
		#include OURS
		#define SAME_TYPE(a, b) __builtin_types_compatible_p(a, b)
		#define EXPANDED(name) #name
		// cuda.h renames a call when it gets a new ABI.
		#define CALL(field, symbol, parameters) \
			_Static_assert(SAME_TYPE(__typeof__(symbol), cuda_result parameters), #symbol); \
			_Static_assert(sizeof(#symbol) == sizeof(EXPANDED(symbol)), #symbol " is renamed");
		#define CONSTANT(ours, theirs, value) _Static_assert((int)ours == (int)theirs, #theirs);
		#define ERROR(name, value) _Static_assert(CUDA_ERROR_##name == value, #name);
		#define ENUM(name) _Static_assert(SAME_TYPE(name, unsigned), #name);
		CUDA_REQUIRED_CALLS(CALL) CUDA_OPTIONAL_CALLS(CALL)
		CUDA_CONSTANTS(CONSTANT) CUDA_ERRORS(ERROR)
		ENUM(CUresult) ENUM(CUdevice_attribute) ENUM(CUjit_option) ENUM(CUjitInputType)
	EOF
}

@test "our declarations match cuda.h, and a slip would show" {
	needs_file "$CUDA_HOME/include/cuda.h" 'set CUDA_HOME to a toolkit, 13.0 or newer'
	compare_with_cuda_h jit/nvidia/libcuda.h
	for slip in 's/INVALID_PTX, 218/INVALID_PTX, 219/' 's/MAJOR, 75/MAJOR, 74/' \
		's/cuMemAlloc_v2/cuMemAlloc/' 's/(cuda_address \*, size_t)/(cuda_address *, int)/'; do
		sed "$slip" "$ROOT/jit/nvidia/libcuda.h" >slip.h
		run ! compare_with_cuda_h "$PWD/slip.h"
		assert_line 'static.assert'
	done
}

@test "the real driver exports every call that we look for" {
	needs_driver
	grep -oE '\bcu[A-Z][A-Za-z_0-9]+,' "$ROOT/jit/nvidia/libcuda.h" | tr -d , | sort >ours
	nm -D --defined-only "$CUDA_DRIVER/libcuda.so.1" | awk '{ print $3 }' | sort >theirs
	assert_contains "$(<ours)" cuFuncLoad
	assert_equal "$(comm -23 ours theirs)" ''
}

@test "the real driver without a GPU cannot tell" {
	needs_driver
	[ ! -e /proc/driver/nvidia/gpus ] || skip 'this machine has a GPU: run make gpu-test'
	export LD_LIBRARY_PATH=$CUDA_DRIVER
	for command in jit check; do
		expect 4 "$command" "$GPU_INPUTS/good.ptx"
		assert_contains "$output$stderr" 'finds no GPU'
	done
	run -0 "$GPU_INPUTS/run" "$FATSCOPE"
	assert_line '^SKIP.*CUDA_ERROR_NO_DEVICE'
}

@test "the toolkit's stub is recognised" {
	local stub=$CUDA_HOME/lib64/stubs/libcuda.so
	[ -e "$stub" ] || stub=$CUDA_HOME/lib/stubs/libcuda.so
	needs_file "$stub" 'set CUDA_HOME to a toolkit, 13.0 or newer'
	ln -s "$stub" libcuda.so.1
	LD_LIBRARY_PATH=$PWD expect 4 jit "$GPU_INPUTS/good.ptx"
	assert_contains "$stderr" "toolkit's stub"
}

@test "of all cuda.h's errors, only those that it lays on the code fail a module" {
	needs_file "$CUDA_HOME/include/cuda.h" 'set CUDA_HOME to a toolkit, 13.0 or newer'
	local code failing=''
	ptx a
	while read -r code; do
		DOUBLE_FAULTS=cuModuleLoadData=$code run "$FATSCOPE" jit -j 1 --containers a.ptx
		[ "$status" = 4 ] || failing+=" $code:$status"
		[ "$status" != 4 ] || assert_lacks "$output" Disagreement
	done < <(sed -n 's/^ *CUDA_ERROR_[A-Z_]* *= \([0-9]*\),*$/\1/p' "$CUDA_HOME/include/cuda.h")
	assert_equal "$failing" ' 200:1 209:1 218:1 222:1 225:1 300:1 302:1 500:1 812:1'
}

@test "the GPU script's programs build with the real nvcc, and tell a missing driver" {
	needs_file "$CUDA_HOME/bin/nvcc" 'set CUDA_HOME to a toolkit, 13.0 or newer'
	GPU_TEST_NVCC=$CUDA_HOME/bin/nvcc GPU_TEST_RUNNER=$ROOT/tests/tools/runtime-double \
		DOUBLE_GPUS=9.0 run -0 "$GPU_INPUTS/run" "$FATSCOPE"
	assert_line "^PASS check says 'jit' of the program linked-with-ptx"
	assert_line "^PASS check says 'none' of the program left-out-of-link"
	use_no_driver
	run -1 gpu-test/programs/plain
	assert_line '^refused: cudaErrorInsufficientDriver'
}

@test "--offline links with the real nvlink" {
	needs_ptxas
	needs_file "$CUDA_HOME/bin/nvlink" 'set CUDA_HOME to a toolkit, 13.0 or newer'
	local offline=(jit --json --offline --ptxas "$DOUBLE_PTXAS" --gpu)
	expect 0 "${offline[@]}" 8.9 "$FIXTURES"/lib{linked,uneven}.so
	assert_json '[.results[] | [.linked_inputs, .kernels]]' '[[2,1],[3,2]]'
	expect 1 "${offline[@]}" 12.0 "$GPU_INPUTS"/files/link-{good,undefined,defined-twice}.so
	assert_json '[.results[].cause]' '[null,"link_failed","unclear_link"]'
}

@test "the GPU script passes with ptxas behind the double" {
	needs_ptxas
	for gpu in 7.5 9.0 12.0; do
		DOUBLE_GPUS=$gpu run -0 "$GPU_INPUTS/run" "$FATSCOPE"
		assert_line '^[0-9]+ passed, 0 failed'
		assert_line "broken.ptx, .*log: ptxas .*no_such_instruction"
		assert_line "unresolved.ptx, .*log: ptxas .*Unresolved extern function"
	done
}

@test "the GPU script fails when the compiler accepts or refuses everything" {
	needs_ptxas
	# ptxas 13 has dropped Pascal.
	DOUBLE_GPUS=6.1 run -1 "$GPU_INPUTS/run" "$FATSCOPE"
	assert_line '^FAIL good PTX loads'
	DOUBLE_PTXAS=/bin/true run -1 "$GPU_INPUTS/run" "$FATSCOPE"
	assert_line '^FAIL broken PTX fails'
	assert_line '^FAIL an unresolved extern'
}

@test "the probe compiles under old and new headers" {
	needs_ptxas
	local version target gpu
	while read -r version target gpu; do
		ptx a '' "$version" "$target"
		[ "$version" != 2.0 ] || sed -i /address_size/d a.ptx
		DOUBLE_GPUS=$gpu expect 0 jit --json a.ptx
		assert_json '.probes[] | [.isa, .status]' "[\"$version\",\"ran\"]"
	done <<-EOF
		2.0 sm_20 7.5
		3.1 sm_35 8.6
		6.5 sm_50 9.0
		7.8 sm_89 12.0
		8.0 sm_90a 9.0
		8.8 sm_100f 10.3
		9.0 sm_120 12.1
	EOF
}

@test "--offline understands the real ptxas" {
	needs_ptxas
	local offline=(jit --json --offline --ptxas "$DOUBLE_PTXAS" --gpu)
	expect 1 "${offline[@]}" 9.0 "$GPU_INPUTS"/{good,broken,new-isa,unresolved}.ptx
	assert_json '[.results[] | [.status, .cause]]' \
		'[["compiled",null],["failed","invalid_ptx"],["skipped","unfit_ptxas"],["skipped","needs_linking"]]'
	assert_json '.tester.cuda | tonumber >= 13' true
	for gpu in 9.0 10.3; do
		expect 0 "${offline[@]}" "$gpu" "$FIXTURES/suffixes.fatbin"
	done
	expect 4 "${offline[@]}" 6.1 "$GPU_INPUTS/good.ptx"
	assert_contains "$stderr" 'cannot compile for sm_61'
}
