#!/usr/bin/env bats
# Packages that must fit each other. Each fault has a twin that stays a yes.
# shellcheck disable=SC2154,SC2016

load helpers
load verdicts
load environments
load stacks

setup() {
	common_setup
	make_venv
	PY=(--gpu T4 --python env/bin/python)
}

# usage: everywhere VERDICT CAUSES. The same in the Python, in its folder, and in an image of it.
everywhere() {
	caused "$1" "$2" "${PY[@]}"
	caused "$1" "$2" --gpu T4 "$SITE"
	save_image env
	caused "$1" "$2" --gpu T4 image.tar
}

# usage: short STATUS MOST_LINES ARGUMENT...
short() {
	expect "$1" check "${@:3}"
	transcribe
	assert_equal "$stderr" ''
	COLUMNS=100 on_terminal check "${@:3}"
	((${#lines[@]} <= $2)) || complain "more than $2 lines:" "$output"
}

@test "a framework for the CPU never hides behind another package's kernels" {
	make_torch 2.6.0 none && put torch 2.6.0
	expect 3 check "${PY[@]}"
	transcribe
	shared xgboost/xgboost/lib/libxgboost.so code=sm_75 && put xgboost 2.1.4
	everywhere uncertain cpu_framework:torch
	short 4 10 "${PY[@]}"
	caused native '' "${PY[@]}" --optional torch
	make_torch 2.6.0 12.4 && put torch 2.6.0
	everywhere native ''
	short 0 5 "${PY[@]}"
}

@test "a package that is not read whole is not called one for the CPU" {
	make_torch 2.6.0 12.4 && rm torch/torch/version.py && put torch 2.6.0
	shared xgboost/xgboost/libxgboost.so code=sm_75 && put xgboost 2.1.4
	caused native '' "${PY[@]}" --exclude '*torch_cuda*'
	caused native '' --gpu T4 "$SITE/torch/lib/libc10.so" "$SITE/xgboost"
}

@test "a helper framework for the CPU is usual beside other kernels" {
	shared onnxruntime/onnxruntime/capi/state.so && put onnxruntime 1.23.2
	shared jaxlib/jaxlib/_jax.so && put jaxlib 0.6.2
	shared ctranslate2/ctranslate2/_ext.so code=sm_75 && put ctranslate2 4.6.0
	caused uncertain cpu_framework:jaxlib "${PY[@]}"
	make_torch 2.6.0 12.4 && put torch 2.6.0
	caused native '' "${PY[@]}"
	short 0 5 "${PY[@]}"
}

@test "JAX's plug-in holds its CUDA code, and must be of its release" {
	shared jaxlib/jaxlib/_jax.so && put jaxlib 0.6.2
	shared jax-cuda12-plugin/jax_cuda12_plugin/_linalg.so code=sm_75
	put jax-cuda12-plugin 0.6.2
	everywhere native ''
	put jax-cuda12-plugin 0.5.3
	everywhere uncertain unmet_pin:jax-cuda12-plugin
}

@test "a companion for the CPU never hides behind its framework" {
	make_torch 2.7.0 12.8 && put torch 2.7.0+cu128
	make_extension torchvision && put torchvision 0.22.0 torch==2.7.0
	everywhere uncertain cpu_companion:torchvision
	short 4 10 "${PY[@]}"
	make_extension torchvision code=sm_75 && put torchvision 0.22.0 torch==2.7.0
	everywhere native ''
}

@test "on Windows too" {
	assemble fatbin code sm_75
	package torch/torch && echo "cuda = '12.8'" >torch/torch/version.py
	dll torch/torch/lib/c10.dll export=check && dll torch/torch/lib/torch_cuda.dll code=code
	SITE=venv/Lib/site-packages && put torch 2.7.0+cu128
	dll torchvision/torchvision/_C.pyd import=c10.dll:check && put torchvision 0.22.0
	caused uncertain cpu_companion:torchvision --gpu T4 venv
	dll torchvision/torchvision/_C.pyd import=c10.dll:newer code=code && put torchvision 0.22.0
	caused none framework_symbol:torchvision --gpu T4 venv
	dll torchvision/torchvision/_C.pyd import=c10.dll:check code=code && put torchvision 0.22.0
	caused native '' --gpu T4 venv
}

@test "an extension's pin must be met" {
	make_torch 2.9.0 13.0 && put torch 2.9.0+cu130
	make_extension ext code=sm_75
	for pin in torch torch==2.9 'torch==2.9.*' 'torch>=2.1,<3' 'torch~=2.8' 'torch==2.9.0+cu126' 'torch!=2.8.0' \
		'torch==2.6.0; sys_platform == "win32"' 'torch==2.6.0; extra == "old"'; do
		put ext 1.0 "$pin"
		caused native '' "${PY[@]}"
	done
	for pin in 'torch<2.9' 'torch>2.9.0' 'torch~=2.8.0' 'torch==2.8.*' 'torch (==2.6.0)'; do
		put ext 1.0 "$pin"
		caused uncertain unmet_pin:ext "${PY[@]}"
	done
	everywhere uncertain unmet_pin:ext
	short 4 10 "${PY[@]}"
	caused native '' "${PY[@]}" --optional ext
}

@test "wheels that are named together are a stack, unless each is judged by itself" {
	make_torch 2.9.0 13.0 && publish torch 2.9.0
	make_extension ext code=sm_75 && publish ext 1.0 torch==2.6.0
	caused uncertain unmet_pin:ext --gpu T4 wheels
	caused native '' --each --gpu T4 wheels/*
	make_extension ext code=sm_75 calls=_ZN3c105newerEv && publish ext 1.0 torch==2.9.0
	caused none framework_symbol:ext --gpu T4 wheels/*
}

@test "an extension must be for its framework's major version of CUDA" {
	shared "$SITE/nvidia/cu13/lib/libcudart.so.13" && shared "$SITE/nvidia/cuda_runtime/lib/libcudart.so.12"
	make_torch 2.9.0 13.0 && put torch 2.9.0
	make_extension ext code=sm_75 "$SITE/nvidia/cuda_runtime/lib/libcudart.so.12" && put ext 1.0 torch
	everywhere uncertain other_cuda:ext
	make_extension ext code=sm_75 "$SITE/nvidia/cu13/lib/libcudart.so.13" && put ext 1.0 torch
	everywhere native ''
}

@test "an extension's C++ symbols must be in its framework, as Python finds" {
	imports() {
		env/bin/python -c 'import ctypes, sys; [ctypes.CDLL(p) for p in sys.argv[1:]]' "$SITE"/{torch/lib/libc10.so,ext/_C.so}
	}
	local new=_ZN3c104failENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE
	make_torch 2.7.0 12.8 sm_75 "has=$new" && put torch 2.7.0
	make_extension ext code=sm_75 "calls=$new" calls=_ZN3c105checkEv && put ext 1.0 torch
	imports
	everywhere native ''
	for symbol in _ZN3c104failESs _ZNK2at6Tensor5newerEv; do
		make_extension ext code=sm_75 "calls=$symbol" && put ext 1.0 torch
		run ! imports
		everywhere none framework_symbol:ext
		short 1 10 "${PY[@]}"
	done
}

@test "a library for another release of the framework is not held to this one" {
	make_torch 2.9.0 13.0 && put torch 2.9.0
	shared addon/addon/libaddon_torch28.so torch/torch/lib/libc10.so calls=_ZN3c103oldEv && put addon 1.0 torch
	caused native '' "${PY[@]}"
	shared addon/addon/libaddon_torch29.so torch/torch/lib/libc10.so calls=_ZN3c103oldEv && put addon 1.0 torch
	caused none framework_symbol:addon "${PY[@]}"
}

@test "of two distributions with one file, the hashes tell which won" {
	shared onnxruntime-gpu/onnxruntime/capi/libproviders_cuda.so code=sm_75
	shared onnxruntime-gpu/onnxruntime/capi/state.so text=gpu && shared onnxruntime/onnxruntime/capi/state.so text=cpu
	put onnxruntime 1.23.2 && put onnxruntime-gpu 1.23.2
	caused uncertain overwritten:onnxruntime-gpu "${PY[@]}"
	distribution install "$SITE" onnxruntime onnxruntime 1.23.2
	caused none overwritten:onnxruntime "${PY[@]}"
	short 1 10 "${PY[@]}"
	# The sizes are equal, and an image's file cannot be read again.
	save_image env
	verdict uncertain --gpu T4 image.tar
}

@test "a wheel for another CUDA undoes the framework's, and two for the CPU are none of our business" {
	make_torch 2.9.0 13.0 && put torch 2.9.0
	for name in opencv-python opencv-python-headless; do
		shared "$name/cv2/cv2.abi3.so" "text=$name" && put "$name" 4.10
	done
	shared nvidia-cudnn-cu13/nvidia/cudnn/lib/libcudnn.so.9 code=sm_75 && put nvidia-cudnn-cu13 9.1
	everywhere native ''
	shared nvidia-cudnn-cu12/nvidia/cudnn/lib/libcudnn.so.9 code=sm_75+sm_80 && put nvidia-cudnn-cu12 9.1
	everywhere none overwritten:nvidia-cudnn-cu12
}

@test "a package with copies for CUDA versions needs its framework's, and that one is judged" {
	shared bitsandbytes/bitsandbytes/libb_cuda126.so code=sm_75 && shared bitsandbytes/bitsandbytes/libb_cuda130.so code=sm_90
	put bitsandbytes 0.45.2 torch
	for row in '12.6 native ' '12.8 uncertain missing_copy:bitsandbytes' '13.0 none no_code:bitsandbytes'; do
		read -r cuda wanted causes <<<"$row"
		make_torch 2.7.0 "$cuda" && put torch 2.7.0
		everywhere "$wanted" "$causes"
	done
	make_torch 2.7.0 12.8 && put torch 2.7.0
	BNB_CUDA_VERSION=126 caused native '' "${PY[@]}"
	put bitsandbytes 0.50.0 torch
	caused native '' "${PY[@]}"
}

@test "a cause hides what its cure would cure, and independent causes are all named" {
	shared "$SITE/nvidia/cu13/lib/libcudart.so.13"
	make_torch 2.16.0 13.2 sm_75+sm_120
	shared torch/torch/lib/libtorch_cuda.so code=sm_75+sm_120 "$SITE/nvidia/cu13/lib/libcudart.so.13"
	put torch 2.16.0
	make_extension torchvision code=sm_75+sm_120 "$SITE/nvidia/cu13/lib/libcudart.so.13" && put torchvision 0.31.0 torch==2.16.0
	shared nvidia-cublas/nvidia/cu13/lib/libcublas.so.13 code=sm_75+sm_120 && put nvidia-cublas 13.1
	caused none no_code:torch --gpu 'GTX 1080' --gpu P100 --python env/bin/python
	assert_json '.causes[0].gpus' '["6.1","6.0"]'
	short 1 10 --gpu 'GTX 1080' --python env/bin/python
	caused none driver:torch --gpu "T4,RTX 2080,RTX 5090" --driver 570 --python env/bin/python
	short 1 10 --gpu "T4,RTX 2080,RTX 5090" --driver 570 --python env/bin/python
	shared xgboost/xgboost/libxgboost.so code=sm_70 && put xgboost 2.1.4
	caused none 'no_code:torch no_code:xgboost' --gpu 6.1 --python env/bin/python
	expect 1 check --gpu 6.1,7.5 --python env/bin/python
	transcribe
}

@test "with nothing judged no GPU is served, and a failure is JSON too" {
	expect 3 check --json --gpu T4 "$FIXTURES/cpu-only.so"
	assert_json '[.gpus[].verdict]' '["uncertain"]'
	for call in 'check --gpu nonsense x' 'list --no-such-flag x' 'verify x' 'gpus nonsense'; do
		# shellcheck disable=SC2086
		expect 2 $call --json
		assert_json .error.kind usage
		"$PYTHON" "$ROOT/tests/tools/validate.py" failure <(echo "$output")
	done
	expect 2 list --json absent
	assert_json '[.error.kind, .files[0].path]' '["io","absent"]'
}

@test "NVIDIA's packages that pip left behind from another CUDA do not count, unless something uses them" {
	package nvidia-cublas/nvidia && shared nvidia-cublas/nvidia/cu13/lib/libcublas.so.77 code=sm_90
	put nvidia-cublas 13.1
	package nvidia-cublas-cu12/nvidia && shared nvidia-cublas-cu12/nvidia/cublas/lib/libcublas.so.76 code=sm_75
	put nvidia-cublas-cu12 12.6
	make_torch 2.7.1 12.6 && put torch 2.7.1
	everywhere native ''
	caused none no_code:nvidia-cublas "${PY[@]}" --strict
	package user/user && shared user/user/_C.so code=sm_75 "$SITE/nvidia/cu13/lib/libcublas.so.77" && put user 1.0
	caused none no_code:nvidia-cublas "${PY[@]}"
}
