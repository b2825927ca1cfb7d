#!/usr/bin/env bats
# Each kind of command that check offers is pasted into a shell, and must end the fault. pip is the real
# one, and sees only wheels/.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031

load helpers
load verdicts
load environments
load stacks

setup() {
	common_setup
	mkdir "it's here" && cd "it's here" && make_venv
	SITE=$(echo env/lib/python3*/site-packages)
	mkdir wheels
}

# usage: cured KIND ARGUMENT...
cured() {
	local ask=(check --json --python "$PWD/env/bin/python" "${@:2}") pip
	run --separate-stderr fatscope "${ask[@]}"
	assert_json '.causes[0].kind' "$1"
	pip=$("$PYTHON" -c 'import pip; print(pip.__path__[0])')
	mkdir -p tools && ln -sfn "$pip" tools/pip
	PYTHONPATH=tools PIP_CONFIG_FILE=/dev/null PIP_NO_INDEX=1 PIP_FIND_LINKS=wheels PIP_NO_COMPILE=1 \
		eval "$(jq -er '.causes[0].command' <<<"$output")"
	expect 0 "${ask[@]}"
}

@test "an older GPU gets the last release that serves it, with a matching companion" {
	make_torch 2.7.1 12.6 sm_60 && publish torch 2.7.1
	make_extension torchvision code=sm_60 && publish torchvision 0.22.1 torch==2.7.1
	make_torch 2.16.0 13.2 && put torch 2.16.0
	make_extension torchvision code=sm_75 && put torchvision 0.31.0 torch==2.16.0
	cured no_code --gpu 'GTX 1080'
}

@test "a newer GPU gets the first release that serves it" {
	make_torch 2.8.0 12.8 sm_120 && publish torch 2.8.0
	make_torch 2.6.0 12.4 sm_90 && put torch 2.6.0
	expect 1 check --gpu 'RTX 5090' --python env/bin/python
	transcribe
	cured no_code --gpu 'RTX 5090'
}

@test "a framework for the CPU is replaced, though its version is the same" {
	make_torch 2.9.0 13.0 && publish torch 2.9.0
	make_torch 2.9.0 none && put torch 2.9.0+cpu
	cured cpu_framework --gpu T4
}

@test "an extension gets the release for its framework, and a companion its build for CUDA" {
	make_torch 2.9.0 13.0 && put torch 2.9.0
	make_extension torchvision code=sm_75 && put torchvision 0.21.0 torch==2.6.0
	publish torchvision 0.24.0 torch==2.9.0 && publish torchvision 0.25.0 torch==2.10.0
	cured unmet_pin --gpu T4
	make_extension torchvision && put torchvision 0.24.0 torch==2.9.0
	cured cpu_companion --gpu T4
}

@test "an extension for another framework is compiled anew" {
	make_torch 2.9.0 13.0 && put torch 2.9.0
	make_extension ext code=sm_75 && distribution wheel ext-2.0 ext ext 2.0 torch
	printf '[build-system]\nrequires = []\nbuild-backend = "double"\nbackend-path = ["."]\n' >ext-2.0/pyproject.toml
	cat >ext-2.0/double.py <<-'END'
		import glob, shutil
		def build_wheel(folder, *_, **__):
		    return shutil.copy(glob.glob("*.whl")[0], folder).rpartition("/")[2]
	END
	tar -czf wheels/ext-2.0.tar.gz ext-2.0
	make_extension ext code=sm_75 calls=_ZN3c103oldEv && put ext 1.0 torch
	cured framework_symbol --gpu T4
	make_extension ext code=sm_90 && put ext 1.0 torch
	cured no_code --gpu T4
}

@test "of two distributions with one file, the one for CUDA stays" {
	shared onnxruntime-gpu/onnxruntime/capi/libproviders_cuda.so code=sm_75
	shared onnxruntime-gpu/onnxruntime/capi/state.so text=gpu && shared onnxruntime/onnxruntime/capi/state.so
	publish onnxruntime-gpu 1.23.2 && put onnxruntime-gpu 1.23.2
	distribution install "$SITE" onnxruntime onnxruntime 1.23.2
	cured overwritten --gpu T4
}

@test "a package without the framework's copy is upgraded" {
	make_torch 2.7.0 12.8 && put torch 2.7.0
	for cuda in 124 126; do shared "bnb/bnb/libb_cuda$cuda.so" code=sm_75; done
	put bnb 1.0 torch
	shared bnb/bnb/libb_cuda128.so code=sm_75 && publish bnb 2.0 torch
	cured missing_copy --gpu T4
}

@test "a framework that lacks NVIDIA's wheel gets it" {
	shared nvidia-cublas/nvidia/cu77/lib/libcublas.so.77 && publish nvidia-cublas 77.0
	make_torch 2.9.0 13.0 sm_75 nvidia-cublas/nvidia/cu77/lib/libcublas.so.77 && put torch 2.9.0 nvidia-cublas
	cured missing_library --gpu T4
}

@test "a folder leaves the library path, and a variable is unset" {
	shared "$SITE/a/lib/libcurand.so.77" code=compute_75 && shared old/libcurand.so.77 code=sm_35
	shared "$SITE/a/_C.so" code=sm_75 old/libcurand.so.77 'runpath=$ORIGIN/lib'
	export LD_LIBRARY_PATH="/kept one:$PWD/old/"
	cured shadowed_library --gpu T4
	assert_equal "$LD_LIBRARY_PATH" '/kept one'
	export CUDA_DISABLE_PTX_JIT=1
	cured jit_disabled --gpu T4
}
