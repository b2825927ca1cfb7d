#!/usr/bin/env bats
# One fact, however it is spelt, gets one answer.
# shellcheck disable=SC2154,SC2016

load helpers
load verdicts
load environments

@test "of copies for two CUDA versions, the one that has its runtime is enough" {
	make_venv
	shared old/libcudart.so.76 && shared "$SITE/nvidia/cuda_runtime/lib/libcudart.so.77"
	for pair in cuda11:cuda12 cuda_11_8:cuda_12_4 CUDA11:CUDA12 cu_11:cu_12; do
		rm -rf "$SITE/pk" && package "$SITE/pk"
		shared "$SITE/pk/libops_${pair%:*}.so" code=sm_75 old/libcudart.so.76
		shared "$SITE/pk/libops_${pair#*:}.so" code=sm_75 "$SITE/nvidia/cuda_runtime/lib/libcudart.so.77"
		verdict native --gpu T4 --python env/bin/python
	done
}

@test "a name that only ends like PyTorch's is not PyTorch's" {
	shared gone/libggml_cuda.so code=sm_75 && shared here/libk.so code=sm_75
	shared app program gone/libggml_cuda.so here/libk.so "rpath=$PWD/here"
	run fatscope check --json --gpu T4 --follow app
	assert_json '[.environment[].kind]' '["missing_library"]'
	assert_lacks "$output" PyTorch
}

@test "a pin is understood however it is written" {
	library w/ext/_C.so compute_75 && package w/ext && mkdir w/ext-1.0.dist-info
	for pin in 'torch==2.5.1' 'Torch==2.5.1' 'torch (==2.5.1)' 'torch==2.5.1; platform_system == "Linux"'; do
		printf 'Name: ext\nVersion: 1.0\nRequires-Dist: %s\n' "$pin" >w/ext-1.0.dist-info/METADATA
		bsdtar -C w --format zip -cf ext-1.0-py3-none-any.whl ext ext-1.0.dist-info
		run fatscope check --json --gpu 12.0 --gpu 8.0 ext-1.0-py3-none-any.whl
		assert_json '[.builds[].requires_lacks_gpu]' '[true,false]'
	done
}
