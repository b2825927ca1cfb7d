#!/usr/bin/env bats
# jit on device-linked files, against the test doubles of the driver, ptxas and nvlink.
# shellcheck disable=SC2154,SC2030,SC2031

load helpers
load jit_helpers

# usage: linked OUTPUTS INPUT... Writes a.so, where a device link has made OUTPUTS from the inputs.
linked() {
	assemble fatbin outputs "$1"
	assemble fatbin inputs "${@:2}"
	assemble elf a.so __nv_relfatbin=inputs .nv_fatbin=outputs
}

# Sets CALLER, an input whose kernel calls a function, and CALLEE, which defines that.
# usage: caller_and_callee [FAULT]
caller_and_callee() {
	ptx scale "${1-}" 7.0 sm_75
	sed 's/\tret;/\tcall defined_elsewhere, ();/' scale.ptx >caller.ptx
	sed 's/.entry scale/.func defined_elsewhere/' scale.ptx >callee.ptx
	CALLER='sm_75 compute_75,file=caller.ptx' CALLEE='sm_75,empty compute_75,file=callee.ptx'
}

use_toolkit_double() {
	mkdir toolkit tmp
	ln -s "$PTXAS_DOUBLE" toolkit/ptxas
	ln -s "$ROOT/tests/tools/nvlink-double" toolkit/nvlink
	export TMPDIR=$PWD/tmp
	OFFLINE=(jit --offline --ptxas toolkit/ptxas --gpu)
}

@test "the PTX of a device link's inputs is linked and loaded" {
	export DOUBLE_GPUS=9.0
	expect 0 jit --json "$FIXTURES/liblinked.so"
	assert_json '[.results[] | [.container, .target, .status, .kernels, .linked_inputs]]' \
		'[[3,"compute_86","loaded",1,2]]'
	assert_json '[.probes[].status]' '["ran"]'
	assert_calls cuLinkAddData_v2 2
	assert_calls cuLinkDestroy 1
	expect 0 jit "$FIXTURES/liblinked.so"
	assert_line 'Linked: +container 3, again, from its 2 inputs'
	assert_line 'the start-up delay'
	DOUBLE_GPUS=8.6 expect 0 jit "$FIXTURES/liblinked.so"
	assert_line 'None of it went on PTX that this GPU would use'
}

@test "--containers links only where the driver finds no image" {
	expect 0 jit --containers --json "$FIXTURES/liblinked.so"
	assert_json '[.results[] | [.container, .predicted, .agrees, .linked_inputs]]' '[[3,"native",true,null]]'
	assert_calls cuLinkCreate_v2 0
	DOUBLE_GPUS=9.0 expect 0 jit --containers --json "$FIXTURES/liblinked.so"
	assert_json '[.results[] | [.container, .predicted, .agrees, .linked_inputs, .kernels]]' \
		'[[3,"jit",true,2,1]]'
}

@test "the driver decides on a link, not our prediction" {
	# The double knows nothing of Tegra, so it gives Orin's cubin to an 8.9.
	linked sm_75 'sm_75 sm_87'
	DOUBLE_GPUS=8.9 expect 0 jit --containers a.so
	assert_line 'Disagreement: container 2: .* no image for this GPU, but the driver linked its inputs'
	DOUBLE_GPUS=9.0 DOUBLE_FAULTS=cuLinkAddData_v2=209 expect 1 jit --containers "$FIXTURES/liblinked.so"
	assert_line 'Disagreement: container 3: .* its inputs would link, but the driver gave'
}

@test "an input with no image fails the link, unless the link is not needed" {
	export DOUBLE_GPUS=9.0
	expect 1 jit --json "$FIXTURES/libuneven.so" "$GPU_INPUTS/good.ptx"
	assert_json '.results[0] | [.status, .cause]' '["failed","input_without_image"]'
	expect 1 jit --containers --json "$FIXTURES/libuneven.so"
	assert_json '.results[] | [.status, .cause, .agrees, .error]' \
		'["failed","no_image",true,"CUDA_ERROR_NOT_FOUND"]'
	linked sm_90 'sm_90 compute_75' sm_75,empty
	expect 1 jit --json a.so
	assert_json '.results[] | [.status, .cause]' '["skipped","input_without_image"]'
}

@test "an optional file's link need not be possible" {
	export DOUBLE_GPUS=9.0
	local files=(--optional '*uneven*' "$FIXTURES"/lib{uneven,linked}.so)
	expect 0 jit --json "${files[@]}"
	assert_json '[.results[].status]' '["skipped","loaded"]'
	expect 0 jit --json --containers "${files[@]}"
	assert_json '[.results[].status]' '["skipped","loaded"]'
}

@test "an input without PTX gives its cubin" {
	expect 0 jit --json "$FIXTURES/libuneven.so"
	assert_json '.results[] | [.linked_inputs, .kernels]' '[3,2]'
}

@test "kernels that the link left out are missed, though its image loads" {
	DOUBLE_GPUS=7.5 expect 1 jit --containers --json "$FIXTURES/libuneven.so"
	assert_json '[.results[] | [.container, .status, .cause, .agrees]]' \
		'[[3,"failed","lost_in_link",true],[4,"loaded",null,true]]'
}

@test "a link that fails has the linker's log, whatever its error code" {
	caller_and_callee
	linked sm_75 "$CALLER" "$CALLEE"
	expect 0 jit a.so
	linked sm_75 "$CALLER"
	for mode in --json '--json --containers'; do
		# shellcheck disable=SC2086
		expect 1 jit $mode a.so
		assert_json '.results[] | [.cause, (.log | contains("Undefined reference"))]' '["link_failed",true]'
	done
}

@test "an input that does not compile is named" {
	linked sm_75 'sm_75 compute_75' "sm_75,empty compute_30,isa=3.1,file=$GPU_INPUTS/broken.ptx"
	expect 1 jit a.so
	assert_line 'Container 3 .* failed: the compiler rejected the PTX'
	assert_line 'input of the device link: container 2'
	assert_calls cuLinkComplete 0
	assert_calls cuLinkDestroy 1
}

@test "the machine's faults in a link are not the file's" {
	for call in cuLinkCreate_v2 cuLinkAddData_v2 cuLinkComplete cuLinkDestroy; do
		for code in 214 999; do
			DOUBLE_GPUS=9.0 DOUBLE_FAULTS=$call=$code expect 4 jit --containers --json \
				"$FIXTURES/liblinked.so"
			assert_json '[.disagreements, .counts.failed, .counts.loaded]' '[0,0,0]'
		done
	done
}

@test "several links share a library's copies, but cannot be judged if their own inputs clash" {
	caller_and_callee
	linked '2* sm_75' "$CALLER" "2* $CALLEE"
	expect 0 jit --json a.so
	assert_json '[.results[] | [.linked_inputs, .duplicate]]' '[[2,false],[2,true]]'
	{ cat callee.ptx && echo '// another'; } >other.ptx
	linked '2* sm_75' "$CALLER" "$CALLEE" 'sm_75,empty compute_75,file=other.ptx'
	expect 4 jit --json a.so
	assert_json '[.results[].cause] | unique' '["unclear_link"]'
}

@test "a link that cannot be told from other containers is no pass" {
	linked '2* sm_75,empty' 'sm_75 compute_75'
	assemble fatbin other compute_75,empty && cat other >>outputs
	assemble elf a.so __nv_relfatbin=inputs .nv_fatbin=outputs
	expect 4 jit --json a.so
	assert_json '[.results[] | .cause]' '["unclear_link",null]'
}

@test "--offline compiles each input, links, and leaves nothing behind" {
	use_toolkit_double && caller_and_callee
	linked sm_75 "$CALLER" "$CALLEE" 'sm_75,empty sm_90a'
	expect 0 "${OFFLINE[@]}" 9.0 --json a.so
	assert_json '[.tester.nvlink, (.results[] | .status, .kernels, .linked_inputs), .cuda_needed]' \
		'["toolkit/nvlink","compiled",1,3,"11.0"]'
	assert_calls 'nvlink -arch=sm_90a 3' 1
	assert_equal "$(ls -A tmp)" ''
}

@test "--offline reports what the linker refuses or leaves out" {
	use_toolkit_double && caller_and_callee
	linked sm_75 "$CALLER"
	expect 1 "${OFFLINE[@]}" 9.0 a.so
	assert_line "Undefined reference to 'defined_elsewhere' in 'container-1.cubin'"
	ptx other
	linked sm_75 'sm_75 compute_75,file=other.ptx'
	expect 1 "${OFFLINE[@]}" 9.0 --json a.so
	assert_json '.results[] | [.cause, .log]' '["kernel_not_found","kernel: other"]'
}

@test "--offline cannot tell without a fit nvlink" {
	use_toolkit_double && caller_and_callee nvlink=old
	linked sm_75 "$CALLER" "$CALLEE"
	expect 4 "${OFFLINE[@]}" 9.0 --json a.so
	assert_json '.results[].cause' unfit_nvlink
	rm toolkit/nvlink && ln -s "$(command -v cat)" toolkit
	run -4 env PATH="$PWD/toolkit" "$FATSCOPE" "${OFFLINE[@]}" 9.0 a.so
	assert_line 'there is no nvlink beside ptxas'
}

@test "a link gets the timeout for each input, and leaves nothing behind when it is ended" {
	use_toolkit_double && caller_and_callee nvlink=hang
	linked sm_75 "$CALLER" "$CALLEE"
	expect 1 "${OFFLINE[@]}" 9.0 --timeout 2 a.so
	assert_line 'no answer within 4 s'
	assert_equal "$(ls -A tmp)" ''
	eventually assert_no_workers
}

@test "each failed allocation in a link gives a clean error" {
	unset DOUBLE_LOG
	linked sm_75 "sm_75 compute_30,isa=3.1,file=$GPU_INPUTS/broken.ptx"
	run -0 "$BUILD_DIR/tests/faults/sweep" allocation jit -j 1 a.so
}
