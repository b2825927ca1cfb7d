#!/usr/bin/env bats
# Verdicts on real builds. They follow from the rules; no GPU has confirmed them.

load helpers

# usage: verdicts PATH WANTED, for 3.5, 6.1, 7.0, 7.5, 8.6, 9.0 and 12.1.
verdicts() {
	run --separate-stderr "$FATSCOPE" check --json -g 3.5 -g 6.1 -g 7.0 -g 7.5 -g 8.6 -g 9.0 -g 12.1 "$1"
	assert_json '[.gpus[].verdict] | join(" ")' "$2"
}

@test "the four torch builds" {
	needs torch-1.6 torch-2.1 torch-2.10-cu129 torch-2.10-cu130
	verdicts "$TORCH_1_6" 'native native native native jit jit jit'
	expect 0 verify --arch '5.0+PTX' "$TORCH_1_6"
	verdicts "$TORCH_2_1" 'native native native native native jit jit'
	verdicts "$TORCH_2_10_CU129" 'none native native native native native native'
	verdicts "$TORCH_2_10_CU130" 'none none none native native native native'
}

@test "drivers that are too old for torch" {
	needs torch-2.1 torch-2.10-cu130
	expect 1 check --json --gpu 8.6 --driver 535 "$TORCH_2_10_CU130"
	assert_json '[.verdict, (.results[0].cure | test("^Install driver 580 or newer. Or .* CUDA 12.9 or older"))]' '["none",true]'
	expect 1 check --json --gpu 9.0 --driver 515 "$TORCH_2_1"
	assert_json '[.verdict, .results[0].cure]' '["none","Install driver 520 or newer."]'
}

@test "NVIDIA's libraries for CUDA 13" {
	needs cuda-13
	for library in cublas.so.13 cublasLt.so.13 cudnn_{adv,cnn,ops,engines_precompiled}.so.9 \
		cufft.so.12 curand.so.10 cusolver.so.12 cusparse.so.12 nccl.so.2; do
		verdicts "$CUDA_13/lib$library" 'none none none native native native native'
	done
	verdicts "$CUDA_13" 'none none none native native native native'
	expect 0 check --gpu 3.5 --gpu 9.0 "$CUDA_13/libcufftw.so.12"
	expect 1 check --json --gpu 8.6 --driver 550 "$CUDA_13"
	assert_json '[.results[] | select(.has_say).verdict] | unique' '["none"]'
}

@test "NVIDIA's libraries for CUDA 9.2" {
	needs cuda-9.2
	verdicts "$CUDA_9_2/libcublas.so.9.2.148" 'native native native native jit jit jit'
	verdicts "$CUDA_9_2/libcusolver.so.9.2.148" 'native native native native jit jit jit'
}

@test "wheels that link NVIDIA's libraries statically" {
	needs torch-1.7.1 torch-1.12.1
	verdicts "$CORPUS/torch-1.7.1" 'none native native native none none none'
	verdicts "$CORPUS/torch-1.12.1" 'none native native native none none none'
	expect 0 check --gpu K80 --gpu 5.0 "$CORPUS/torch-1.7.1" "$CORPUS/torch-1.12.1"
	expect 0 verify --arch '5.0;6.0;7.0' "$CORPUS/torch-1.12.1/torch/lib/libtorch_cuda.so"
	# NVIDIA's parts serve the K80 with sm_35, and verify lets no target stand in for another.
	expect 1 verify --arch 3.7 "$CORPUS/torch-1.12.1/torch/lib/libtorch_cuda.so"
	assert_line 'sm_37 +partial'
}

@test "those libraries are recognised in a file of any name and soname" {
	needs torch-1.7.1 torch-1.12.1
	for version in 1.7.1 1.12.1; do
		cp "$CORPUS/torch-$version/torch/lib/libtorch_cuda.so" renamed.so
		poke renamed.so "$(grep -obUaP -m1 '(?<=\x00)libtorch_cuda\.so' renamed.so | head -1 | cut -d: -f1)" libother_name
		expect 0 check -v --gpu 7.5 renamed.so
		assert_lacks "$output" PyTorch
		verdicts renamed.so 'none native native native none none none'
		expect 0 check --gpu K80 --gpu 5.0 renamed.so
		rm renamed.so
	done
}

@test "wheels with kernels for single GPUs" {
	needs vllm torch-2.16
	verdicts "$(package vllm)" 'none none none native native native native'
	verdicts "$(package torch-2.16)" 'none none none native native native native'
	expect 0 verify --arch '7.5;8.0;8.6;9.0;10.0;12.0' "$CORPUS/torch-2.16"
}
