#!/usr/bin/env bats
# Verdicts on the situations that users report, and the rules behind them.
# shellcheck disable=SC2154

load helpers
load verdicts
load libcuda_double

setup() {
	common_setup
	SITUATIONS=$FIXTURES/situations
}

@test "sm_37 does not serve a 3.5 GPU" {
	expect 1 verify --arch sm_35 "$SITUATIONS/no-sm_35.fatbin"
	expect 1 check --gpu 3.5 "$SITUATIONS/no-sm_35.fatbin"
	transcribe
}

@test "a gap in the list is no range" {
	verdict none --gpu 'Quadro RTX 6000' "$SITUATIONS/gap.fatbin"
	assert_json '[.results[] | .gpu, .native, .missing]' '["7.5",0,1]'
	verdict native --gpu 5.2 --gpu 8.6 "$SITUATIONS/gap.fatbin"
}

@test "CPU-only and ROCm builds get status 3, and are told apart" {
	expect 3 check --gpu 8.6 "$FIXTURES/cpu-only.so"
	transcribe
	expect 3 check --gpu 8.6 --json "$FIXTURES/rocm.so"
	assert_contains "$stderr" ROCm
	assert_json '[.verdict, .results]' '["uncertain",[]]'
}

@test "a Windows package is judged straight from its archive" {
	verdict native --gpu 'Quadro K1100M' "$SITUATIONS/windows-sm_30.tar.bz"
	assert_json '.results[0].path | sub(".*:"; "")' Library/bin/kernels.dll
}

@test "a name with two meanings gets both answers" {
	verdict uncertain --gpu 'GT 730' "$SITUATIONS/sm_35.fatbin"
	assert_json '[.results[] | .gpu + " " + .verdict]' '["2.1 none","3.0 none","3.5 native"]'
	verdict none --gpu 'GT 730' "$SITUATIONS/sm_80.fatbin"
	verdict jit --gpu 'RTX 6000' "$FIXTURES/libdemo.so"
	expect 4 check --no-jit --gpu 'RTX 6000' "$FIXTURES/libdemo.so"
}

@test "an a target is for one GPU, and an f target for its family" {
	verdict none --gpu 10.3 "$SITUATIONS/a-targets.fatbin"
	assert_contains "$output" 'sm_100a is for 10.0 alone'
	assert_contains "$output" 'use 10.0f or 10.3a'
	verdict native --gpu 10.0 --gpu 9.0 "$SITUATIONS/a-targets.fatbin"
	verdict native --gpu 12.1 "$SITUATIONS/sm_120f.fatbin"
	expect 0 check --gpu 12.1 "$SITUATIONS/sm_120f.fatbin"
	transcribe
	verdict uncertain --gpu 12.5 "$SITUATIONS/sm_120f.fatbin"
}

@test "Orin is uncertain with sm_80, and sure with PTX" {
	verdict uncertain --gpu 'Jetson Orin Nano' "$SITUATIONS/sm_80.fatbin"
	verdict jit --gpu 8.7 "$FIXTURES/libdemo.so"
}

@test "PTX that is newer than the driver names the driver and error 222" {
	verdict none --gpu 12.1 --driver 580 "$SITUATIONS/isa-9.3.fatbin"
	assert_json '.results[0].cure' 'Install driver 610 or newer. Or keep this one, and install a build for CUDA 12.9 or newer that has sm_121 or sm_120.'
	assert_contains "$output" 'error 222'
	verdict jit --gpu 12.1 --driver cuda13.3 "$SITUATIONS/isa-9.3.fatbin"
	verdict native --gpu 8.0 --driver 470.57.02 "$SITUATIONS/isa-9.3.fatbin"
	verdict jit --gpu 12.1 "$SITUATIONS/isa-9.3.fatbin"
	assert_json '.gpus[0].oldest_driver' 610
}

@test "zstd needs driver 550" {
	verdict none --gpu V100 --driver 535 "$SITUATIONS/zstd-sm_70.fatbin"
	assert_contains "$output" 'device kernel image is invalid'
	assert_json '.results[0].cure' 'Install driver 550 to 580. Or keep this one, and install a build for CUDA 12.2 or older that has sm_70.'
	verdict native --gpu V100 --driver 550 "$SITUATIONS/zstd-sm_70.fatbin"
}

@test "a toolkit has a floor, and an old GPU a last driver" {
	verdict none --gpu 8.6 --driver 535.183.01 "$FIXTURES/lz4.fatbin"
	assert_contains "$output" 'built with CUDA 13.0, which needs driver 580'
	verdict native --gpu 3.5 --driver 450.80.02 "$SITUATIONS/sm_35.fatbin"
	verdict none --gpu 3.5 --driver 450.51.05 "$SITUATIONS/sm_35.fatbin"
	verdict none --gpu 3.5 --driver 535 "$SITUATIONS/sm_35.fatbin"
	assert_contains "$output" 'too new for the GPU'
	assemble fatbin new.fatbin compute_35,isa=7.5
	verdict none --gpu 3.5 new.fatbin
	assert_contains "$output" 'the last driver for this GPU is 470'
	assemble fatbin old.fatbin compute_35,isa=7.4
	verdict jit --gpu 3.5 old.fatbin
}

@test "a driver that is newer than the tables is not guessed about" {
	assemble fatbin future.fatbin compute_90,isa=9.9
	verdict uncertain --gpu 9.0 --driver 700 future.fatbin
	verdict none --gpu 9.0 --driver 615 future.fatbin
	verdict jit --gpu 9.0 --driver cuda13.9 future.fatbin
}

@test "partial names the kernels that lack an image" {
	verdict partial --gpu 7.5 "$SITUATIONS/partial-sm_75.fatbin"
	assert_json '.results[0] | [.native, .missing, (.missing_kernels | length)]' '[1,1,3]'
	expect 1 check --gpu 7.5 "$SITUATIONS/partial-sm_75.fatbin"
	transcribe
	assert_lacks "$output" scale
}

@test "containers without kernels have no say" {
	assemble fatbin a.fatbin 'sm_86' 'sm_75,empty'
	verdict native --gpu 8.6 a.fatbin
	verdict none --gpu 7.5 a.fatbin
	verdict native --gpu 9.0 "$FIXTURES/empty.sm_75.cubin"
	assert_json .results '[]'
	# One target's cubin may be empty while another's is not.
	assemble fatbin b.fatbin 'sm_86' 'sm_75,empty sm_90'
	verdict partial --gpu 8.6 b.fatbin
}

@test "a folder gets one verdict, which names the library and its distribution" {
	library site/torch/lib/libtorch_cuda.so 'sm_75 sm_86'
	library site/torchvision/_C.so sm_75
	mkdir site/torchvision-0.20.dist-info
	echo 'torchvision/_C.so,,' >site/torchvision-0.20.dist-info/RECORD
	expect 1 check --gpu 8.6 site
	transcribe
	assert_lacks "$output" libtorch_cuda
}

@test "NVIDIA's single-GPU containers are no alarm, by name or by soname" {
	local containers=('sm_75 sm_80 sm_90' '3* sm_90' sm_70)
	library libcublasLt.so.13 "${containers[@]}"
	verdict native --gpu 8.6 libcublasLt.so.13
	assert_json '.results[0].specialised' 4
	verdict none --gpu 7.0 libcublasLt.so.13
	verdict partial --gpu 8.6 --strict libcublasLt.so.13
	expect 0 verify --arch sm_80 libcublasLt.so.13

	assemble fatbin code "${containers[@]}"
	assemble elf renamed --soname libcudnn_ops.so.9 .nv_fatbin=code
	verdict native --gpu 8.6 renamed
	verdict native --gpu 8.6 - <renamed
	cp libcublasLt.so.13 libcublasLt-0123abcd.so.13
	verdict native --gpu 8.6 libcublasLt-0123abcd.so.13
}

@test "a user's library gets no such benefit unless asked" {
	library libcublas_wrapper.so 'sm_75 sm_80 sm_90' '3* sm_90'
	verdict partial --gpu 8.6 libcublas_wrapper.so
	verdict native --gpu 8.6 --dispatching '*wrapper*' libcublas_wrapper.so
}

@test "where no container spans two generations, any usable image is enough" {
	library libcufft.so.12 sm_75 sm_80 compute_75
	verdict native --gpu 8.6 libcufft.so.12
	verdict jit --gpu 9.0 libcufft.so.12
	verdict none --gpu 7.0 libcufft.so.12
}

@test "containers with only a and f images are specialised, unless they are the usual kind" {
	assemble fatbin some.fatbin '2* sm_80 sm_90' sm_90a
	verdict native --gpu 8.0 some.fatbin
	assemble fatbin most.fatbin 'sm_80 sm_90' '2* sm_90a'
	verdict partial --gpu 8.0 most.fatbin
	assemble fatbin only.fatbin '2* sm_80,empty' sm_90a
	verdict none --gpu 8.0 only.fatbin
}

@test "torch may embed NVIDIA's libraries, but a stale object still counts" {
	library static/libtorch_cuda.so '2* sm_50 sm_75 sm_80' 'sm_52 sm_70 sm_80' '3* sm_70'
	verdict native --gpu 8.6 static
	verdict partial --gpu 5.0 static
	library stale/libtorch_cuda.so '2* sm_75 sm_86' sm_70
	verdict partial --gpu 8.6 stale
}

@test "vLLM's back ends are optional beside its core, and judged when alone" {
	library vllm/_C.abi3.so '2* sm_75 sm_80 sm_90' 'sm_80 compute_80'
	library vllm/vllm_flash_attn/_vllm_fa3_C.abi3.so sm_90a
	verdict native --gpu 7.5 vllm
	assert_json '[.results[] | .verdict, .has_say]' '["native",true,"none",false]'
	verdict none --gpu 7.5 --strict vllm
	verdict none --gpu 7.5 vllm/vllm_flash_attn
	library one/vllm/_C.abi3.so '2* sm_86' 'sm_80 compute_80'
	verdict partial --gpu 9.0 one
}

@test "what was not read or understood is never a yes" {
	assemble fatbin odd.fatbin 'sm_86 sm_90,kind=0x2000'
	verdict uncertain --gpu 8.6 odd.fatbin
	verdict uncertain --gpu 10.0 "$FIXTURES/tile.fatbin"
	verdict uncertain --gpu 7.5 "$FIXTURES/lto.fatbin"
	head -c -100 "$FIXTURES/libdemo.so" >cut.so
	expect 2 check --json --gpu 8.6 "$FIXTURES/libdemo.so" cut.so
	assert_json .verdict uncertain
}

@test "relocatable PTX serves a linked library, and perhaps an object" {
	verdict jit --gpu 9.0 "$FIXTURES/liblinked.so"
	verdict uncertain --gpu 9.0 "$FIXTURES/rdc.o"
}

@test "--no-jit fails a build that needs the JIT" {
	verdict jit --gpu 9.0 "$FIXTURES/libdemo.so"
	expect 1 check --no-jit --gpu 9.0 "$FIXTURES/libdemo.so"
	transcribe
	expect 0 check --no-jit --gpu 8.6 "$FIXTURES/libdemo.so"
}

@test "a capability that is newer than the tables still works" {
	verdict jit --gpu 15.2 "$FIXTURES/libdemo.so"
	assemble fatbin future.fatbin sm_150
	verdict native --gpu sm_152 future.fatbin
}

@test "without --gpu it asks this machine's GPUs and driver" {
	use_libcuda_double '8.6,9.0' 12.2
	verdict jit "$FIXTURES/libdemo.so"
	assert_json '[.driver_cuda, .gpus[].gpu]' '["12.2","8.6","9.0"]'
	verdict none "$FIXTURES/libdemo-next.so"
	verdict jit --driver 550 "$FIXTURES/libdemo-next.so"
}

@test "with no GPU it shows the generations and cannot tell; --gpu all shows them on request" {
	use_no_driver
	expect 4 check "$FIXTURES/libdemo.so"
	transcribe
	expect 0 check --gpu all "$FIXTURES/libdemo.so" "$FIXTURES/libdemo-next.so"
	transcribe
}

@test "a name that lost its quotes is shown with them" {
	expect 2 check --gpu RTX 4090 "$FIXTURES/libdemo.so"
	assert_contains "$stderr" '--gpu "RTX 4090"'
	expect 2 check "$FIXTURES/libdemo.so" --gpu GeForce GTX 1080 Ti
	assert_contains "$stderr" '--gpu "GeForce GTX 1080 Ti"'
	expect 2 check --gpu RTX 3065 "$FIXTURES/libdemo.so"
	assert_lacks "$stderr" quotes
}

@test "an unknown GPU or driver is refused, with the nearest names" {
	expect 2 check --gpu 'RTX 3065' "$FIXTURES/libdemo.so"
	transcribe
	assert_equal "$output" ''
	expect 2 check --gpu 8.6 --driver latest "$FIXTURES/libdemo.so"
	transcribe
}

@test "gpus looks up names, and lists the capabilities" {
	expect 0 gpus --json GeForce GTX 780 Ti
	assert_json '.gpus[] | [.gpu, .last_toolkit, .last_driver]' '["3.5","11.8",470]'
	expect 0 gpus
	assert_line '8\.6 +sm_86 +Ampere +CUDA 11\.1 or newer'
	expect 2 gpus Voodoo 3
}

@test "a folder that is merely called vllm makes nothing optional" {
	library vllm/venv/torch/libtorch_cuda.so sm_75
	library vllm/venv/torchvision/_C.abi3.so sm_80
	library vllm/libmine.so sm_75
	verdict none --gpu 7.5 vllm
}

@test "an optional library that the user names has its say" {
	library libs/libmine.so sm_75
	library libs/libcusparseLt.so.0 'sm_80 sm_90'
	verdict native --gpu 7.5 libs
	verdict none --gpu 7.5 libs/*
}

@test "of several builds of one library, only one is loaded" {
	library bnb/libbitsandbytes_cuda118.so 'sm_60 sm_75'
	library bnb/libbitsandbytes_cuda130.so sm_75
	verdict native --gpu 7.5 bnb
	verdict uncertain --gpu 6.1 bnb
	verdict none --gpu 5.0 bnb
}

@test "every GPU of a list is checked" {
	verdict none --gpu '6.1,8.6' "$FIXTURES/libdemo.so"
	verdict native --gpu 'T4; (8, 6),RTX 4090' "$FIXTURES/libdemo.so"
	assert_json '[.gpus[].gpu]' '["7.5","8.6","8.9"]'
}

@test "a driver that cannot run the GPU does not hide what the build needs" {
	verdict none --gpu K40 --driver 700 "$SITUATIONS/sm_35.fatbin"
	verdict none --gpu 13.0 --driver 525 "$FIXTURES/libdemo.so"
	verdict none --gpu 12.0 --driver 535 "$FIXTURES/lz4.fatbin"
	assert_json '.results[0].cure' 'Install driver 580 or newer.'
	verdict none --gpu 12.0 --driver 535 "$SITUATIONS/sm_80.fatbin"
	assert_json '.results[0].cure | test("^Install driver 570 or newer. Then install a build .* that has sm_120")' true
}

@test "LTO IR and relocatable code are not passed in silence" {
	assemble fatbin mixed.fatbin sm_75 lto_80
	verdict native --gpu 7.5 mixed.fatbin
	assert_json '.results[0].specialised' 1
	verdict partial --gpu 7.5 --strict mixed.fatbin
	library both/libmine.so sm_80
	cp "$FIXTURES/lto.fatbin" both
	expect 1 verify --arch sm_80 both
	expect 0 check --gpu 8.6 "$FIXTURES/rdc.o"
	transcribe
	assemble fatbin odd.fatbin sm_75,kind=77
	expect 4 check --gpu all odd.fatbin
}

@test "in NVIDIA's static libraries, the members for single GPUs are optional beside the core" {
	library core.o 'sm_75 sm_80 sm_90'
	library hopper.o sm_90
	ar rc libcublas_static.a hopper.o core.o
	ar rc libmine.a hopper.o core.o
	verdict native --gpu 8.6 libcublas_static.a
	verdict none --gpu 7.0 libcublas_static.a
	verdict none --gpu 8.6 libmine.a
}

@test "the order of the operands does not change the verdict" {
	mkdir -p env/optional
	library env/libkernels.so sm_75
	library env/optional/libcusparseLt.so.0 sm_90
	verdict native --gpu 7.5 env
	for inner in env/optional env/optional/libcusparseLt.so.0; do
		verdict none --gpu 7.5 env $inner
		assert_json '.results | length' 2
		verdict none --gpu 7.5 $inner env
	done
}
