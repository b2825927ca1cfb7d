#!/usr/bin/env bats
# Kernels that a device link left out of one of its images.
# shellcheck disable=SC2154

load helpers
load verdicts

@test "an object without one of the link's targets fails that GPU" {
	expect 0 kernels --names --missing sm_75 "$FIXTURES/libuneven.so"
	assert_equal "$output" scale
	fatscope snapshot --kernels -o saved "$FIXTURES/libuneven.so"
	for build in "$FIXTURES/libuneven.so" saved; do
		expect 1 check --json --gpu 7.5 "$build"
		assert_json '.results[0] | [.verdict, .missing, .missing_kernels]' '["partial",1,["scale"]]'
		assert_contains "$output" 'the device link left out the kernels of 1 object built for sm_86'
		expect 0 check --gpu 8.6 "$build"
		expect 1 verify --json --arch 'sm_75 sm_86' "$build"
		assert_json '[.results[].status]' '["partial","present"]'
		expect 1 diff --fail-on lost-gpu "$FIXTURES/liblinked.so" "$build"
	done
}

@test "a link for none of the objects' targets serves only by being done again" {
	linked x.so sm_75,empty sm_90
	expect 1 check --json --gpu 7.5 x.so
	assert_json .verdict none
	expect 0 check --json --gpu 9.0 x.so
	assert_json .verdict jit
	expect 1 verify --arch sm_75 x.so
	# Nor does an ordinary object, which has the target, speak for the link.
	assemble fatbin image sm_75,empty 'sm_90 compute_90'
	assemble elf y.so .nv_fatbin=image __nv_relfatbin=inputs
	expect 1 check --gpu 10.0 y.so
	transcribe
	expect 1 verify --arch sm_90 y.so
}

@test "the linker can use an older cubin of the same major version, PTX and LTO IR" {
	linked x.so sm_86 '2* sm_80' compute_75 lto_75 sm_90,empty sm_90a
	expect 0 check --gpu 8.6 x.so
	expect 0 verify --arch sm_86 x.so
	for input in sm_75 sm_89 compute_89 lto_90; do
		linked x.so sm_86 sm_86 $input
		expect 1 check --gpu 8.9 x.so
	done
}

@test "a linked container without an image is counted once" {
	expect 1 check --json --gpu 7.0 "$FIXTURES/libuneven.so"
	assert_json '.results[0] | [.verdict, .missing]' '["none",1]'
}

@test "a library that chooses at run time may have narrow inputs" {
	linked x.so 'sm_75 sm_80' 'sm_75 sm_80' sm_80
	expect 1 check --gpu 7.5 x.so
	expect 0 check --gpu 7.5 --dispatching x.so x.so
	expect 1 check --gpu 7.5 --dispatching x.so --strict x.so
}
