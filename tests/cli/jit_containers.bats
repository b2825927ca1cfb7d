#!/usr/bin/env bats
# jit --containers, against the test double of the driver.
# shellcheck disable=SC2154,SC2030,SC2031

load helpers
load jit_helpers

@test "the driver gets whole containers, and picks cubin or PTX" {
	DOUBLE_GPUS=9.0 expect 0 jit --containers --json "$FIXTURES/libdemo.so"
	assert_json '[.results[] | [.target, .status, .kernels, .predicted, .agrees]] | .[1:3]' \
		'[["compute_75","loaded",2,"jit",true],["sm_90a","loaded",1,"native",true]]'
	assert_json '[.mode, .disagreements, .probes[].status]' '["containers",0,"ran"]'
}

@test "driver 470 resolves a cubin's kernels by name" {
	use_libcuda_double 3.5 11.4
	expect 0 jit --containers "$FIXTURES/libdemo.so"
	assert_calls cuModuleGetFunction 6
	assert_line 'agreed with .* 4 of 4 containers'
}

@test "bare cubins and PTX are containers too" {
	expect 1 jit --containers --json "$FIXTURES"/scale.{ptx,sm_75.cubin}
	assert_json '[.results[] | [.status, .agrees]]' '[["loaded",true],["failed",true]]'
}

@test "a general container without an image fails" {
	DOUBLE_GPUS=7.5 expect 1 jit --containers --json "$FIXTURES/situations/partial-sm_75.fatbin"
	assert_json '.results[1] | [.target, .status, .error, .predicted, .agrees]' \
		'[null,"failed","CUDA_ERROR_NO_BINARY_FOR_GPU","no_image",true]'
}

@test "specialised and empty containers need no image, unless --strict" {
	assemble fatbin a.fatbin '2* sm_80' sm_90a sm_70,empty
	expect 0 jit --containers --json a.fatbin
	assert_json '[.results[] | [.status, .agrees]] | .[1:]' \
		'[["loaded",true],["skipped",true],["skipped",true]]'
	expect 1 jit --containers --strict --json a.fatbin
	assert_json '[.results[].status]' '["loaded","loaded","failed","skipped"]'
}

@test "a library none of whose containers loads is no pass" {
	assemble fatbin a.fatbin sm_75 sm_90
	expect 1 jit --containers --dispatching '*' a.fatbin
	assert_line 'there is no image for compute capability 8\.6'
}

@test "relocatable containers are not handed over" {
	expect 4 jit --containers --json "$FIXTURES/rdc.o"
	assert_json '.results[] | [.cause, .agrees]' '["needs_linking",null]'
	assert_calls cuModuleLoadData 0
}

@test "an image that is too new for the driver is predicted" {
	use_libcuda_double 7.0 12.2
	expect 1 jit --containers --json "$FIXTURES/situations/zstd-sm_70.fatbin"
	assert_json '.results[] | [.predicted, .cause, .agrees]' '["driver_too_old","invalid_image",true]'
}

@test "a refusal that we did not predict is reported" {
	DOUBLE_FAULTS=cuModuleLoadData=209 expect 1 jit --containers "$FIXTURES/lz4.fatbin"
	assert_line 'Disagreement: container 1: .* sm_86 would load, but the driver gave CUDA_ERROR_NO_BINARY'
	assert_line 'agreed with .* 0 of 1 container'
}

@test "a load that we did not predict is reported" {
	# The double knows nothing of Tegra, so it gives Orin's cubin to an 8.9.
	assemble fatbin a.fatbin sm_87
	export DOUBLE_GPUS=8.9
	expect 0 jit --containers a.fatbin
	assert_line 'Disagreement: container 1: .* no image for this GPU, but the driver loaded it'
	expect 0 jit --containers --json a.fatbin
	assert_json '[.disagreements, .results[0].agrees]' '[1,false]'
}

@test "an uncertain prediction is not compared" {
	DOUBLE_GPUS=8.7 expect 0 jit --containers --json "$FIXTURES/situations/sm_80.fatbin"
	assert_json '.results[] | [.predicted, .agrees]' '["uncertain",null]'
}

@test "a cubin that calls what the program links to it later is skipped, as cuSPARSE's are" {
	assemble fatbin code sm_86 && assemble elf data.so .rodata=code && assemble elf own.so .nv_fatbin=code
	DOUBLE_FAULTS=cuModuleLoadData=500 expect 4 jit --containers --json data.so
	assert_json '.results[] | [.status, .cause, .agrees]' '["skipped","needs_linking",null]'
	DOUBLE_FAULTS=cuModuleLoadData=500 expect 1 jit --containers own.so
}
