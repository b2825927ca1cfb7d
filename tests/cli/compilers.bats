#!/usr/bin/env bats
# Compilers that run in the program, and this machine's driver and variables.
# shellcheck disable=SC2154,SC2016

load helpers
load verdicts
load environments
load libcuda_double

setup() {
	common_setup
	make_venv
	shared "$SITE/a/_C.so" code=sm_75+sm_90+sm_120
	SPARK=(--gpu 12.1 --python env/bin/python)
	BIN=$SITE/triton/backends/nvidia/bin
}

ptxas_from() {
	shared "$1" program "text=Cuda compilation tools, release $2, V$2.93"
}

@test "Triton's ptxas must know the GPU, unless a variable names one that does" {
	ptxas_from "$BIN/ptxas" 12.8 && ptxas_from new/ptxas 13.0
	verdict native --gpu 12.0 --python env/bin/python
	verdict uncertain "${SPARK[@]}"
	assert_json '.environment[] | [.kind, .gpu, .path, .cure] | join("|")' \
		"unfit_compiler|12.1|$BIN/ptxas|Set TRITON_PTXAS_PATH to a ptxas from CUDA 12.9 or newer, or install a Triton that has one."
	TRITON_PTXAS_PATH=new/ptxas verdict native "${SPARK[@]}"
	TRITON_PTXAS_PATH=absent verdict uncertain "${SPARK[@]}"
	echo 'exec ptxas "$@"' >wrapper
	TRITON_PTXAS_PATH=wrapper verdict native "${SPARK[@]}"
	found unknown_compiler:null
	expect 0 check --gpu all --python env/bin/python
	transcribe
	save_image env
	verdict uncertain --gpu 12.1 image.tar
}

@test "a second ptxas serves from the GPU on that Triton's source names" {
	ptxas_from "$BIN/ptxas" 11.4 && ptxas_from "$BIN/ptxas-blackwell" 12.9
	verdict native "${SPARK[@]}"
	verdict uncertain --gpu 9.0 --python env/bin/python
	printf 'def get_ptxas(arch):\n    if arch < 90:\n' >"$BIN/../compiler.py"
	verdict native --gpu 9.0 --python env/bin/python
	TRITON_PTXAS_BLACKWELL_PATH=$BIN/ptxas verdict uncertain "${SPARK[@]}"
}

@test "the release of NVRTC or nvJitLink comes from its name, metadata, built-ins or text" {
	lib=$SITE/nvidia/x/lib
	for way in name metadata builtins text; do
		rm -rf "$SITE"/nvidia*
		case $way in
		name) shared "$lib/libnvJitLink.so.12.8.93" -Wl,-soname,libnvJitLink.so.12 ;;
		metadata) shared "$lib/libnvJitLink.so.12" && mkdir "$SITE"/nvidia_nvjitlink{-13.0.88,_cu12-12.8.93}.dist-info ;;
		builtins) shared "$lib/libnvrtc.so.12" && shared "$lib/libnvrtc-builtins.so.12.8" ;;
		text) shared "$lib/libnvrtc.so.12" 'text=Cuda compilation tools, release 12.8, V12.8.93' ;;
		esac
		verdict uncertain "${SPARK[@]}"
		assert_contains "$output" 'is from CUDA 12.8, which does not know 12.1'
		verdict native --gpu 12.0 --python env/bin/python
	done
}

@test "of several NVRTCs, the linked one is judged; if none is linked, one that fits is enough" {
	shared "$SITE/nvidia/old/lib/libnvrtc.so.12" 'text=Cuda compilation tools, release 12.8, '
	shared "$SITE/nvidia/new/lib/libnvrtc.so.13" 'text=Cuda compilation tools, release 13.0, '
	verdict native "${SPARK[@]}"
	shared "$SITE/a/_jit.so" "$SITE/nvidia/old/lib/libnvrtc.so.12" 'rpath=$ORIGIN/../nvidia/old/lib'
	verdict uncertain "${SPARK[@]}"
}

@test "the driver that was loaded is named, and cuda-compat is told from a pending reboot" {
	use_libcuda_double 9.0
	expect 0 check "$SITE"
	transcribe
	DOUBLE_FAULTS=cuInit=803 expect 4 check "$SITE"
	transcribe
	cp -r "$LD_LIBRARY_PATH" compat
	LD_LIBRARY_PATH=compat DOUBLE_FAULTS=cuInit=803 expect 4 check --json "$SITE"
	assert_contains "$stderr" 'compat/libcuda.so.1 is from cuda-compat'
	assert_contains "$stderr" 'a reboot will not help'
	found driver_fails:null
}

@test "a missing library is a no even where there is no GPU to ask" {
	shared gone/libcudart.so.77 && shared "$SITE/a/_C.so" code=sm_90 gone/libcudart.so.77
	use_no_driver
	expect 1 check --python env/bin/python
	transcribe
}

@test "the variables that disable and force the JIT are heeded on this machine" {
	use_libcuda_double 8.6
	library ptx.so compute_75 && library both.so 'sm_80 compute_75' && library cubin.so sm_80
	CUDA_DISABLE_PTX_JIT=1 verdict none ptx.so
	assert_json '.environment[].cure' 'Unset CUDA_DISABLE_PTX_JIT.'
	CUDA_DISABLE_PTX_JIT=1 verdict native both.so
	CUDA_DISABLE_PTX_JIT=0 verdict jit ptx.so
	CUDA_DISABLE_PTX_JIT=1 verdict jit --gpu 8.6 ptx.so
	CUDA_FORCE_PTX_JIT=1 verdict jit both.so
	CUDA_FORCE_PTX_JIT=1 verdict none cubin.so
	found jit_forced:none
}

@test "a prohibited compute mode is explained" {
	use_libcuda_double 9.0
	DOUBLE_PROHIBITED=0 expect 1 check "$SITE"
	transcribe
	DOUBLE_PROHIBITED=0 expect 4 jit "$FIXTURES/scale.ptx"
	assert_contains "$output$stderr" 'compute mode is Prohibited'
	DOUBLE_PROHIBITED=0 DOUBLE_GPUS=9.0,9.0 verdict native "$SITE"
	found prohibited_gpu:null
}
