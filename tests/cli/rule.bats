#!/usr/bin/env bats
# Each row of the verdict's rule, on both sides: the sound build, and its broken look-alike.
# shellcheck disable=SC2154

load helpers
load verdicts

@test "a and f containers are excused beside plain code, but not beside a sliver of it" {
	library sound.so '3* sm_80 sm_90' '12* sm_90a'
	verdict native --gpu 8.6 sound.so
	assert_json '.exceptions[] | [.path, .gpu, .kind, .containers]' '["sound.so","8.6","suffixed",12]'
	expect 0 check --gpu 8.6 sound.so
	transcribe
	library stray.so 'sm_80 sm_90' '5* sm_90a'
	verdict partial --gpu 8.6 stray.so
	library sliver.so '3* sm_80 sm_90' '60* sm_90a'
	verdict partial --gpu 8.6 sliver.so
}

@test "so is a file of them, in a package" {
	package pkg
	library pkg/_C.so '2* sm_80 sm_90'
	library pkg/_hopper.so '6* sm_90a'
	verdict native --gpu 8.6 pkg
	assert_json '[.exceptions[] | .path, .containers]' '["pkg/_hopper.so",null]'
	expect 0 verify --arch sm_80 pkg
	transcribe
	verdict none --gpu 8.6 pkg/_hopper.so
	verdict none --gpu 8.6 --strict pkg
	rm pkg/__init__.py
	verdict none --gpu 8.6 pkg
}

@test "a build for 9.0a is excused neither by a bundled cuBLAS, nor by a helper beside its module" {
	package pkg
	library pkg/_ops.so '3* sm_90a'
	library pkg/libcublas.so.12 '9* sm_70 sm_80 sm_90'
	verdict none --gpu 8.6 pkg
	mv pkg/_ops.so pkg/_C.so
	library pkg/libhelper.so '9* sm_80'
	verdict none --gpu 8.6 pkg
}

@test "of files or folders that are named for GPUs, one must serve" {
	library dirs/sm80/ops.so sm_80
	library dirs/sm90/ops.so sm_90
	library files/ops_sm80.so sm_80
	library files/ops_sm_90.so sm_90
	for build in dirs files; do
		verdict native --gpu 8.6 --gpu 9.0 $build
		assert_json '[.exceptions[] | .gpu, .kind]' '["8.6","named_for_gpu","9.0","named_for_gpu"]'
		expect 0 verify --arch 'sm_80 sm_90' $build
		verdict none --gpu 7.5 $build
	done
	library unrelated/gemm_sm80.so sm_80
	library unrelated/attention_sm90.so sm_90
	verdict none --gpu 8.6 unrelated
}

@test "the file that is named for this very GPU is not excused by another" {
	library x/ops_sm80.so 'sm_80 compute_80 sm_90'
	library x/ops_sm90.so sm_86
	verdict none --gpu 9.0 x
	expect 1 verify --arch sm_90 x
}

@test "of a set of bare cubins, one must serve" {
	mkdir set
	cp "$FIXTURES"/scale.sm_{75,90a,100f}.cubin set
	verdict native --gpu 7.5 --gpu 10.3 set
	assert_json '[.builds[].verdict, (.exceptions | length)]' '["native","native",4]'
	verdict none --gpu 8.6 set
	verdict none --gpu 7.5 set/*
	library set/libmain.so sm_90
	verdict none --gpu 7.5 set
}

@test "NVIDIA's static libraries are known by their runs and names, in a file of any name" {
	local own=('2* sm_60 sm_75 sm_80')
	local nvidia=('sm_50,file=cudnn sm_70 sm_80' 'sm_50 sm_70 sm_80' sm_70 'sm_70,file=cudnn')
	cubin_of cudnn
	library app "${own[@]}" "${nvidia[@]}"
	verdict native --gpu 8.6 app
	assert_json '.exceptions[] | [.kind, .containers]' '["nvidia_single_gpu",2]'
	fatscope snapshot -o saved app
	verdict native --gpu 8.6 saved
	# Its sm_50 does not vouch for the file's own code.
	verdict none --gpu 5.2 app
	library stale "${own[@]}" "${nvidia[@]}" sm_70
	verdict partial --gpu 8.6 stale
	library other "${own[@]}" '2* sm_50 sm_70 sm_80' '2* sm_70'
	verdict partial --gpu 8.6 other
	assert_json '.results[0].cure | test("--dispatching other")' true
	library hopper '3* sm_90a' "${nvidia[@]}" '9* sm_50 sm_70 sm_80'
	verdict none --gpu 8.6 hopper
}

@test "--optional excuses what it names, unless that is everything" {
	library a.so sm_75
	library b.so sm_80
	verdict native --gpu 7.5 --optional b.so a.so b.so
	assert_json '[.exceptions[].kind, [.builds[].counts]]' '["optional_by_user",[true,false]]'
	expect 0 verify --arch sm_75 --optional 'b*' a.so b.so
	verdict none --gpu 7.5 --optional a.so a.so b.so
	verdict none --gpu 7.5 --optional '*.so' a.so b.so
}

@test "a file without an image is shown with all its targets, and the cure with two that serve" {
	library a.so '8* sm_75 sm_80' sm_100f
	expect 1 check --gpu 6.1 a.so
	transcribe
	expect 1 check --gpu 6.0 a.so
	transcribe
}

@test "a yes names an optional file that needs the JIT" {
	package pkg
	library pkg/a.so 'sm_80 sm_90'
	library pkg/b.so 'sm_80 compute_80'
	expect 0 check --gpu 9.0 --optional b.so pkg
	transcribe
	expect 0 check --gpu 8.0 --optional b.so pkg
	assert_lacks "$output" JIT:
	library pkg/a.so 'sm_80 compute_80'
	expect 0 check --gpu 9.0 --optional b.so pkg
	transcribe
}

@test "a row of the table excuses a file, with its evidence; without one it is uncertain" {
	for name in xformers lookalike; do
		package $name
		library $name/_C.so sm_75
		library $name/flash_attn_3/_C.so '20* sm_80'
	done
	verdict native --gpu 7.5 xformers
	assert_json '.exceptions[0].reason | test("flash3.py")' true
	verdict uncertain --gpu 7.5 lookalike
}

@test "a device link is done again from its inputs, if every one fits" {
	linked x.so sm_80 '2* sm_80 compute_80'
	verdict jit --gpu 9.0 x.so
	expect 0 verify --arch 8.0+PTX x.so
	verdict none --gpu 7.5 x.so
	for input in sm_80 sm_80,empty 'sm_80 lto_80' 'sm_80 compute_100'; do
		linked x.so sm_80 'sm_80 compute_80' "$input"
		verdict none --gpu 9.0 x.so
		expect 1 verify --arch 8.0+PTX x.so
	done
	linked x.so sm_80 'sm_80 compute_80,isa=9.0'
	verdict none --gpu 9.0 --driver 550 x.so
	assert_contains "$output" 'error 222'
}

@test "an ordinary object beside a device link gets nothing from its PTX" {
	cubin_of other
	assemble fatbin image sm_80 sm_80,file=other
	assemble fatbin inputs 'sm_80 compute_80'
	assemble elf x.so .nv_fatbin=image __nv_relfatbin=inputs
	fatscope snapshot --kernels -o saved x.so
	for build in x.so saved; do
		verdict partial --gpu 9.0 $build
		assert_json '.results[0].missing_kernels' '["other"]'
		expect 1 verify --arch compute_80 $build
	done
}

@test "copies for different CUDA versions are uncertain while one serves, which is named" {
	library x/cuda_v12/libops.so 'sm_60 sm_75'
	library x/cuda_v13/libops.so sm_75
	verdict uncertain --gpu 6.1 x
	assert_json '.results[1].reasons | any(test("would serve: x/cuda_v12/libops.so"))' true
	verdict native --gpu 7.5 x
	verdict none --gpu 5.0 x
	mv x/cuda_v13 x/plugins
	verdict none --gpu 6.1 x
}

@test "no other build is advised where another copy has the cubins" {
	library x/cuda_v12/libops.so 'sm_90 compute_90'
	library x/cuda_v13/libops.so sm_120
	verdict jit --gpu 12.0 x
	assert_json '[.results[].cure | values | select(. != "")]' '[]'
	verdict jit --gpu 12.0 x/cuda_v12/libops.so
	assert_json '.results[0].cure | test("sm_120")' true
}

@test "a side file is uncertain; one that the main code links is partial; the main code is none" {
	package pkg
	library pkg/_C.so sm_75
	library pkg/libs/libside.so '20* sm_70 sm_80'
	library pkg/libs/libother.so 'sm_75 sm_80'
	verdict none --gpu 8.0 pkg
	library pkg/libs/libside.so '20* sm_80'
	verdict uncertain --gpu 7.5 pkg
	expect 4 check --gpu 7.5 pkg
	transcribe
	expect 1 verify --arch sm_75 pkg

	assemble fatbin code sm_75
	assemble elf pkg/_C.so --needed libmiddle.so .nv_fatbin=code
	assemble elf pkg/libs/libmiddle.so --needed libside.so
	zip -qr pkg.whl pkg
	tar -cf pkg.tar pkg
	fatscope snapshot -o saved pkg
	for build in pkg pkg.whl pkg.tar saved; do
		verdict partial --gpu 7.5 $build
	done
}

@test "a small helper with a wide list is not the main code" {
	package pkg
	library pkg/_helper.so 'sm_75 sm_90'
	library pkg/libs/libengine.so '12* sm_75'
	verdict none --gpu 9.0 pkg
}

@test "what a large library links is known from a stream too" {
	package pkg
	library pkg/libs/libside.so sm_80
	head -c 3000000 /dev/zero >padding
	assemble fatbin code sm_75
	printf '.section .nv_fatbin,"a"\n.balign 8\n.incbin "code"\n.section .note.pad,"a",@note\n.incbin "padding"\n' >x.s
	echo 'int side;' | cc -shared -x c -o libside.so -
	cc -shared -nostdlib -o pkg/_C.so x.s -L. -Wl,--no-as-needed,-z,noexecstack -lside
	# The names lie past the part of a stream that is kept whole.
	(($(grep -obUa libside.so pkg/_C.so | head -1 | cut -d: -f1) > 2000000))
	zip -qr pkg.whl pkg
	verdict partial --gpu 7.5 pkg.whl
}

@test "one build never excuses another" {
	package site/torch
	package site/vision
	library site/torch/_C.so '9* sm_80 sm_90'
	library site/vision/_ops.so sm_90a
	verdict none --gpu 8.6 site
	assert_json '[.builds[] | .name, .verdict]' '["torch","native","vision","none"]'
	expect 1 check --gpu 8.6 site
	transcribe
	# A RECORD makes them one.
	mkdir site/both-1.0.dist-info
	printf '%s,,\n' torch/_C.so vision/_ops.so >site/both-1.0.dist-info/RECORD
	verdict native --gpu 8.6 site
	assert_json '[.builds[].name]' '["both 1.0"]'
}

@test "a file needs the driver of the runtime that it links" {
	assemble fatbin code compute_75
	assemble elf dynamic.so --needed libcudart.so.13 .nv_fatbin=code
	verdict none --gpu 8.6 --driver 550 dynamic.so
	assert_contains "$output" 'It links the runtime of CUDA 13.0, which needs driver 580'
	verdict jit --gpu 8.6 --driver 580 dynamic.so
	# As cuFFT 13: old PTX in a data section, beside one registered cubin.
	assemble fatbin registered "sm_75,file=$FIXTURES/scale.sm_75.cubin"
	assemble elf libcufft.so.12 .nv_fatbin=registered .ldata=code
	verdict none --gpu 8.6 --driver 550 libcufft.so.12
	verdict jit --gpu 8.6 --driver 550 code
}

@test "--concat is refused by driver 580, and uncertain until 595" {
	verdict none --gpu 7.5 --driver 580 "$FIXTURES/concat.fatbin"
	verdict uncertain --gpu 7.5 --driver 590 "$FIXTURES/concat.fatbin"
	assert_json '.results[0].cure | test("^Install driver 595")' true
	verdict none --gpu 7.5 --driver 535 "$FIXTURES/concat.fatbin"
	verdict native --gpu 7.5 "$FIXTURES/concat.fatbin"
	assert_json '.gpus[0].oldest_driver' 595
}

@test "a Jetson Nano ends at CUDA 10.2" {
	assemble fatbin new.fatbin sm_53
	verdict none --gpu 'Jetson Nano' new.fatbin
	assert_json '.results[0].cure | test("for CUDA 10.2 or older that has sm_53")' true
	verdict none --gpu 5.3 --driver cuda12.2 new.fatbin
	assemble fatbin old.fatbin compute_50,isa=6.5
	verdict jit --gpu 'Jetson Nano' old.fatbin
}

@test "an x86-64 file does not serve a GPU that exists only in Arm machines" {
	for gpu in GH200 GB200 GB10 'DGX Spark' 'Jetson AGX Orin'; do
		verdict none --gpu "$gpu" "$FIXTURES/libdemo.so"
		assert_json '.results[0].cure | test("an aarch64 build")' true
	done
	verdict jit --gpu 9.0 --gpu H100 --gpu 12.1 "$FIXTURES/libdemo.so"
	verdict jit --gpu GH200 "$FIXTURES/aarch64.so" "$FIXTURES/lz4.fatbin"
}

@test "where nvJitLink and the documents differ on Jetsons, it is uncertain" {
	assemble fatbin orin.fatbin sm_87
	verdict uncertain --gpu 8.9 orin.fatbin
	verdict none --gpu 8.9 --driver 580 orin.fatbin
	assemble fatbin thor.fatbin compute_101
	verdict uncertain --gpu 11.0 --driver cuda13.0 thor.fatbin
	verdict jit --gpu 11.0 --driver cuda13.2 thor.fatbin
}

@test "verify says when only NVIDIA's static libraries have a target" {
	cubin_of cudnn
	library app '2* sm_60 sm_80' 'sm_50,file=cudnn sm_70 sm_80' 'sm_50 sm_70 sm_80' 'sm_70,file=cudnn'
	expect 1 verify --arch sm_50 app
	transcribe
	assert_lacks "$output" --any
	expect 0 verify --any --arch sm_50 app
	transcribe
	expect 1 verify --arch sm_60 app
	assert_lacks "$output" static
	expect 0 verify --any --arch sm_80 app
	transcribe
}

@test "cuFFT and cuSOLVER, linked into PyTorch as in 1.13, are no fault" {
	assemble fatbin own '2* sm_37 sm_70 sm_80'
	assemble fatbin cufft compute_86 sm_80 sm_70
	assemble elf libtorch_cuda_cpp.so .nv_fatbin=own .data=cufft
	verdict native --gpu 8.0 libtorch_cuda_cpp.so
	verdict none --gpu 9.0 libtorch_cuda_cpp.so
	verdict partial --gpu 8.0 --strict libtorch_cuda_cpp.so

	library libtorch_cuda_linalg.so 'sm_35 sm_50 sm_70 sm_80' 'sm_80 sm_86' '3* sm_37 sm_70 sm_80'
	verdict native --gpu 7.0 libtorch_cuda_linalg.so
	assert_json '.exceptions[] | [.kind, .containers]' '["nvidia_single_gpu",1]'
	# MAGMA, with a shorter list than cuSOLVER's, must serve too.
	verdict partial --gpu 5.0 libtorch_cuda_linalg.so
	library libtorch_cuda_linalg.so 'sm_75 sm_80' sm_80
	verdict partial --gpu 7.5 libtorch_cuda_linalg.so
}

@test "a container without kernels does not make its neighbours in PyTorch NVIDIA's" {
	library libtorch_cuda.so 'sm_60 sm_80 sm_90' 'sm_70,empty sm_80,empty sm_120,empty' sm_100
	verdict partial --gpu 8.0 libtorch_cuda.so
	library libtorch_cuda.so 'sm_60 sm_80 sm_90' 'sm_70 sm_80 sm_120' sm_100
	verdict native --gpu 8.0 libtorch_cuda.so
}

@test "files whose bare numbers are their own targets are a set" {
	package nets
	for sm in 75 80 90; do library "nets/_${sm}_C.so" "sm_$sm compute_$sm"; done
	verdict native --gpu 7.5,8.6,9.0 nets
	rm nets/*.so
	library nets/_64_C.so sm_75 && library nets/_32_C.so sm_90
	verdict uncertain --gpu 7.5 nets
}

@test "an add-on is not the main code, and an imported module outranks a library beside it" {
	mkdir -p w/mover w/mover-1.dist-info && touch w/mover-1.dist-info/RECORD
	assemble elf w/mover/_bindings.so --needed libc.so.6
	library w/mover_ep/_C.so sm_90
	bsdtar -C w --format zip -cf mover-1-py3-none-any.whl mover mover_ep mover-1.dist-info
	verdict uncertain --gpu 8.0 mover-1-py3-none-any.whl
	package o3d
	library o3d/cuda/pybind.cpython-310-x86_64-linux-gnu.so sm_60 && library o3d/cuda/ops.so sm_50
	verdict none --gpu 5.2 o3d
}

@test "an object of data counts when a kernel in its static library needs it" {
	assemble fatbin code "sm_80,file=$FIXTURES/table-user.cubin" && assemble elf user.o __nv_relfatbin=code
	assemble fatbin code "sm_80,file=$FIXTURES/table.cubin" && assemble elf table.o __nv_relfatbin=code
	assemble fatbin code '' && assemble elf pruned.o __nv_relfatbin=code
	ar rcS whole.a user.o table.o pruned.o && ar rcS pruned.a user.o pruned.o
	verdict native --gpu 8.6 whole.a
	verdict uncertain --gpu 8.6 pruned.a
	assert_json '[.causes[].kind]' '["undefined_variable"]'
}
