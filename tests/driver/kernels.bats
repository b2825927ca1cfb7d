#!/usr/bin/env bats
# Spills, occupancy and listings, against a CUDA toolkit. MORE_PTXAS may name older compilers.

load ../cli/helpers

setup() {
	common_setup
	[ -x "$CUDA_HOME/bin/nvcc" ] || skip 'needs nvcc: set CUDA_HOME to a toolkit, 13.0 or newer'
}

@test "spills agree with ptxas -v, and occupancy with the toolkit's calculator" {
	c++ -std=c++17 -I"$CUDA_HOME/include" -I"$CUDA_HOME/include/cccl" -o calculator "$BATS_TEST_DIRNAME/occupancy.cpp" ||
		skip 'needs cuda::arch_traits_for, as in CUDA 13.5: set CUDA_HOME'
	# shellcheck disable=SC2086
	run -0 "$PYTHON" "$BATS_TEST_DIRNAME/random_kernels.py" "$FATSCOPE" "$CUDA_HOME" ./calculator ${MORE_PTXAS:-}
	assert_line 'kernels agree; [1-9]'
	echo "# $output" >&3
}

@test "one changed line reads as a few lines of SASS, and --source shows it" {
	fatscope dump --sass "$FIXTURES/scale.sm_75.cubin" >/dev/null || skip 'needs nvdisasm: set NVDISASM_PATH'
	for factor in 1 77; do
		"$CUDA_HOME/bin/nvcc" -cubin -lineinfo -arch=sm_90 -DFACTOR=$factor -o $factor.cubin "$FIXTURES/src/author.cu"
	done
	expect 1 diff --sass --json --kernel arrayed 1.cubin 77.cubin
	assert_json '.listings[].text | split("\n") | map(select(test("^[-+]"))) | length < 6 and any(test("0x4d"))' true
	expect 0 dump --source --kernel arrayed 77.cubin
	assert_line 'line [0-9]+:  x\[threadIdx.x\] = counts'
}
