#!/usr/bin/env bats
# What jit makes of modules, against the test double of the driver.
# shellcheck disable=SC2154,SC2030,SC2031

load helpers
load jit_helpers

@test "loads every module, resolves its kernels and runs the probe" {
	expect 0 jit --json "$FIXTURES/libdemo.so"
	assert_json '[.results[] | [.container, .target, .status, .kernels, .log]]' \
		'[[1,"compute_75","loaded",3,""],[2,"compute_75","loaded",2,""],[3,"compute_75","loaded",1,""],[4,"compute_75","loaded",0,""]]'
	assert_json '[.ok, .tester.name, .tester.gpu, .tester.cuda]' '[true,"TEST DOUBLE","8.6","13.0"]'
	assert_json '[.probes[] | [.target, .isa, .status]]' '[["compute_75","7.8","ran"]]'
	assert_calls cuFuncLoad 7
	assert_calls cuModuleUnload 5
	assert_calls cuLaunchKernel 1
	assert_calls cuModuleLoadDataEx 0
}

@test "the text says loaded of modules and ran of the probe, with times" {
	expect 0 jit "$FIXTURES/libdemo.so"
	assert_line '^ +1 +compute_75 +loaded +3 .* m?s$'
	assert_line '^Yes: 4 modules loaded\.$'
	assert_line 'Time: .* in all, for 6 kernels\. None of it'
	assert_line 'Probe: .* ran as compute_75, ISA 7\.8'
	DOUBLE_GPUS=12.0 expect 0 jit "$FIXTURES/libdemo.so"
	assert_line 'the start-up delay'
}

@test "reads packages and standard input" {
	cp "$FIXTURES/scale.dll" . && zip -q a.whl scale.dll
	expect 0 jit --json - <a.whl
	assert_json '.results[] | [.path, .status]' '["<stdin>:scale.dll","loaded"]'
}

@test "a load really compiles, whatever the environment says" {
	export CUDA_MODULE_DATA_LOADING=LAZY
	export CUDA_MODULE_LOADING=LAZY CUDA_DISABLE_PTX_JIT=1 CUDA_FORCE_PTX_JIT=1 CUDA_FORCE_JIT=1
	unset CUDA_CACHE_DISABLE
	expect 0 jit -j 1 "$GPU_INPUTS/good.ptx"
	assert_contains "$(<calls)" CUDA_MODULE_LOADING=EAGER
	assert_lacks "$(<calls)" LAZY
	assert_contains "$(<calls)" CUDA_CACHE_DISABLE=1
	assert_lacks "$(<calls)" _JIT=
	: >calls
	expect 0 jit --cache "$GPU_INPUTS/good.ptx"
	assert_lacks "$(<calls)" CUDA_CACHE_DISABLE
	assert_line 'with the JIT cache on'
}

@test "a failure has the driver's error, its log and a cure" {
	expect 1 jit --json "$GPU_INPUTS/broken.ptx" "$GPU_INPUTS/good.ptx"
	assert_json '[.ok, [.results[].status], .results[0].error]' \
		'[false,["failed","loaded"],"CUDA_ERROR_INVALID_PTX"]'
	assert_calls cuModuleLoadDataEx 1
	expect 1 jit "$GPU_INPUTS/broken.ptx"
	assert_line 'Log: +test double: Not a name'
	assert_line 'Cure: +Correct what the log names'
	assert_line '^No: 1 module failed\.$'
}

@test "each driver error is told apart, also when it comes late" {
	local fault cause
	while read -r fault cause; do
		ptx a "$fault"
		expect 1 jit --json a.ptx
		assert_json '.results[] | [.status, .cause, .cure != null]' "[\"failed\",\"$cause\",true]"
	done <<-EOF
		cuModuleLoadData=200 invalid_image
		cuModuleLoadData=209 no_image
		cuModuleLoadData=222 isa_too_new
		cuModuleLoadData=300 invalid_image
		cuModuleLoadData=225 device_side_sync
		cuModuleLoadData=812 cdp_mismatch
		cuModuleGetFunction=500 kernel_not_found
		cuFuncLoad=218 invalid_ptx
	EOF
	ptx a cuModuleLoadData=225
	expect 1 jit a.ptx
	assert_line 'calls cudaDeviceSynchronize'
	assert_lacks "$output" Xid
}

@test "too new an ISA names the driver, unless the GPU has none" {
	ptx a '' 7.8 sm_35
	use_libcuda_double 8.6 11.4
	expect 1 jit a.ptx
	assert_line 'PTX ISA 7\.8 is newer than this driver \(CUDA 11\.4\)'
	assert_line 'Install driver 520 or newer'
	use_libcuda_double 3.5 11.4
	expect 1 jit a.ptx
	assert_line 'No driver for this GPU reads it\. Rebuild with CUDA 11\.4 or older'
}

@test "driver 470 resolves kernels by name" {
	use_libcuda_double 3.5 11.4
	expect 0 jit --json "$GPU_INPUTS/good.ptx"
	assert_json '[.results[0].kernels, .probes[0].status]' '[2,"ran"]'
	assert_calls cuModuleGetFunction 3
	assert_calls cuFuncLoad 0
	ptx a cuModuleGetFunction=218 7.0 sm_35
	expect 1 jit a.ptx
	assert_line 'Log: +kernel: a$'
}

@test "PTX for other GPUs is skipped, and alone is no pass" {
	assemble fatbin a.fatbin 'compute_120 compute_80a compute_70f'
	expect 1 jit a.fatbin
	assert_line 'compute_120 PTX cannot serve compute capability 8\.6: its target is newer'
	assert_line 'compute_80a PTX .* for 8\.0 alone'
	assert_line 'compute_70f PTX .* family of 7\.0'
	assert_line '^No: 3 modules skipped'
	assert_calls cuModuleLoadData 0
	assemble fatbin b.fatbin 'compute_120 compute_80'
	expect 0 jit --json b.fatbin
	assert_json '[.results[] | [.status, .cause]]' '[["skipped","other_gpu"],["loaded",null]]'
}

@test "relocatable and obfuscated PTX is skipped, and alone is no pass" {
	assemble fatbin hidden.fatbin 'compute_75,flags=0x10000'
	expect 4 jit --json "$FIXTURES/rdc.o" "$GPU_INPUTS/unresolved.ptx" hidden.fatbin
	assert_json '[.results[] | .status + " " + .cause]' \
		'["skipped needs_linking","skipped needs_linking","skipped obfuscated"]'
}

@test "an unresolved call fails in code that is already linked" {
	assemble fatbin a.fatbin "compute_30,isa=3.1,file=$GPU_INPUTS/unresolved.ptx"
	assemble elf a.so .nv_fatbin=a.fatbin
	expect 1 jit --json a.fatbin a.so
	assert_json '[.results[].status]' '["skipped","failed"]'
	ptx b cuModuleLoadData=302
	expect 4 jit --json b.ptx
	assert_json '.results[].cause' needs_linking
}

@test "a file with no PTX is no pass, even beside one that loads" {
	expect 1 jit "$FIXTURES/scale.sm_75.cubin"
	assert_line '^No: there is no PTX to try'
	expect 4 jit --json "$FIXTURES/scale.sm_75.cubin" "$GPU_INPUTS/good.ptx"
	assert_json '[.ok, .untried[].reason]' '[false,"it has no PTX"]'
	expect 0 jit "$FIXTURES/empty.sm_75.cubin" "$GPU_INPUTS/good.ptx"
}

@test "input without device code, or unreadable, does not wake the driver" {
	expect 3 jit "$FIXTURES/cpu-only.so"
	expect 2 jit --json missing.so
	assert_json '[.ok, .complete, .results]' '[false,false,[]]'
	assert_calls cuInit 0
}

@test "an entry that cannot be decoded is an error, and its neighbour is still tried" {
	assemble fatbin a.fatbin compute_75,zstd compute_80
	poke a.fatbin 80 'junk'
	expect 2 jit a.fatbin
	assert_line '^Cannot tell: 1 module loaded, 1 skipped'
	assert_contains "$stderr" 'compute_75 in container 1'
}

@test "identical modules are compiled once, and share a failure" {
	assemble fatbin a.fatbin '2* compute_75' compute_75,lz4 compute_80
	expect 0 jit --json a.fatbin
	assert_json '[.results[] | [.status, .duplicate]]' \
		'[["loaded",false],["loaded",true],["loaded",true],["loaded",false]]'
	assert_calls cuModuleLoadData 4 # two are probes
	cp "$GPU_INPUTS/broken.ptx" copy.ptx
	for jobs in 1 4; do
		expect 1 jit --json -j "$jobs" "$GPU_INPUTS/broken.ptx" "$GPU_INPUTS/good.ptx" copy.ptx
		assert_json '.results[2] | [.status, .duplicate, .log != ""]' '["failed",true,true]'
	done
}

@test "there is one probe for each header" {
	ptx a '' 7.0 sm_75 && ptx b '' 7.0 sm_75 && ptx c '' 7.1 sm_75 && ptx d '' 8.0 sm_90a
	DOUBLE_GPUS=9.0 expect 0 jit --json ./*.ptx
	assert_json '[.probes[] | .target + " " + .isa + " " + .status]' \
		'["compute_75 7.0 ran","compute_75 7.1 ran","compute_90a 8.0 ran"]'
}

@test "a probe that writes nothing, or meets an error, fails the run" {
	DOUBLE_FAULTS=cuLaunchKernel=idle expect 1 jit "$GPU_INPUTS/good.ptx"
	assert_line 'thread 0 wrote 0, not 0x'
	assert_line '^No: 1 module loaded; the probe kernel did not run'
	for call in cuMemAlloc_v2 cuMemcpyHtoD_v2 cuLaunchKernel cuCtxSynchronize cuMemcpyDtoH_v2 \
		cuMemFree_v2; do
		DOUBLE_FAULTS=$call=700 expect 1 jit --json "$GPU_INPUTS/good.ptx"
		assert_json '.probes[] | [.status, .error]' '["failed","CUDA_ERROR_ILLEGAL_ADDRESS"]'
	done
}

@test "a sample is repeatable, says what it is, and draws only from what can be tried" {
	assemble fatbin a.fatbin '40* compute_120 compute_75'
	local tried='[.results[] | select(.status == "loaded").container]' first
	expect 0 jit --json --sample 5 a.fatbin
	assert_json '[.sample, .counts.loaded, .counts.not_sampled]' '[{"size":5,"of":40,"seed":1},5,35]'
	first=$(jq -c "$tried" <<<"$output")
	[ "$first" != '[1,2,3,4,5]' ]
	tar cf a.tar a.fatbin
	expect 0 jit --json --sample 5 -j 1 a.tar
	assert_json "$tried" "$first"
	expect 0 jit --json --sample 5 --seed 2 a.fatbin
	assert_json "$tried == $first" false
	expect 0 jit --sample 5 a.fatbin
	assert_line '^Yes, for a sample: 5 modules loaded, 40 skipped'
	assert_line 'Sample: +5 of 40 modules; the rest were not tried'
	expect 0 jit --json --sample 40 a.fatbin
	assert_json .sample null
}

@test "--arch picks modules by either spelling" {
	assemble fatbin a.fatbin 'compute_75 compute_80'
	for arch in compute_80 sm_80; do
		expect 0 jit --json --arch "$arch" a.fatbin "$GPU_INPUTS/broken.ptx"
		assert_json '[.results[].target]' '["compute_80"]'
	done
	expect 1 jit --arch compute_60 a.fatbin
	assert_contains "$stderr" 'no entry matches'
}

@test "long lists of failures are cut, unless -v" {
	assemble fatbin a.fatbin "7* compute_30,isa=3.1,file=$GPU_INPUTS/broken.ptx"
	expect 1 jit a.fatbin
	assert_line '-v shows 2 more failures'
	expect 1 jit -v a.fatbin
	assert_line 'Container 7 \(compute_30\) failed'
}

@test "names from the file and the driver are escaped" {
	ptx $'a\033[2J' cuModuleGetFunction=500
	DOUBLE_GPUS=$'8.6=\033[2J' expect 1 jit ./*.ptx
	assert_lacks "$output$stderr" $'\033'
}

@test "options that do not fit together are refused" {
	local options
	for options in '--gpu 9.0' '--ptxas /bin/sh' --offline '--offline --gpu 9.0 --containers' \
		'--offline --gpu 9.0 --device 0' '--offline --gpu 9.0 --ptxas missing' '--device x' \
		'--device -1' '--sample 0' '--timeout 0' '--offline --gpu gt730' '--offline --gpu what'; do
		# shellcheck disable=SC2086
		expect 2 jit $options "$GPU_INPUTS/good.ptx"
		assert_contains "$stderr" "fatscope jit --help"
	done
	assert_calls cuInit 0
}
