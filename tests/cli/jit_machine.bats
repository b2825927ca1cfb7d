#!/usr/bin/env bats
# jit when the driver is missing, refuses, hangs or crashes, and when the user interrupts.
# shellcheck disable=SC2154,SC2030,SC2031

load helpers
load jit_helpers

@test "no driver says nothing about the file" {
	use_no_driver
	expect 4 jit "$GPU_INPUTS/broken.ptx"
	assert_equal "$output" ''
	assert_contains "$stderr" 'no NVIDIA driver was found'
	assert_contains "$stderr" '--offline'
	expect 4 jit --json "$GPU_INPUTS/broken.ptx"
	assert_json '[.ok, .tester, .stopped, .results]' '[false,null,"trouble",[]]'
	expect 2 jit "$GPU_INPUTS/good.ptx" missing.so
}

@test "each trouble of the machine has its own message" {
	local fault words
	while read -r fault words; do
		DOUBLE_FAULTS=$fault expect 4 jit "$GPU_INPUTS/good.ptx"
		assert_contains "$stderr" "$words"
		assert_lacks "$output" failed
	done <<-EOF
		*=34 toolkit's stub, not a driver; take the stubs folder out of LD_LIBRARY_PATH (CUDA_ERROR_STUB_LIBRARY)
		cuInit=100 finds no GPU
		cuInit=802 nvidia-fabricmanager
		cuInit=803 does not match the NVIDIA kernel module
		cuInit=804 forward-compatibility package
		cuInit=999 could not start (CUDA_ERROR_UNKNOWN)
		cuInit=998 could not start (CUDA error 998)
		cuInit=crash the driver did not start: the worker ended: Segmentation fault
		cuDeviceGetCount=999 could not count its GPUs
		cuDeviceGetAttribute=999 could not describe a GPU
		cuDevicePrimaryCtxRetain=46 the GPU is busy
		cuDevicePrimaryCtxRetain=2 too little free memory
		cuCtxSetCurrent=999 could not create a context
		cuModuleLoadData=221 libnvidia-ptxjitcompiler.so.1, is not installed
		cuModuleLoadData=223 JIT compilation is disabled
	EOF
}

@test "a fault of the machine in mid-run is neither a failure nor a disagreement" {
	local fault words
	while read -r fault words; do
		DOUBLE_FAULTS=$fault expect 4 jit --json --containers "$FIXTURES/lz4.fatbin"
		assert_json '[.stopped, .disagreements, .counts.failed]' '["trouble",0,0]'
		assert_contains "$stderr" "$words"
	done <<-EOF
		cuModuleLoadData=214 uncorrectable memory error
		cuModuleLoadData=806 the MPS server failed
		cuFuncLoad=810 the MPS server has ended this client
		cuModuleUnload=226 contained a hardware error
	EOF
	DOUBLE_FAULTS=cuLaunchKernel=214 expect 4 jit "$GPU_INPUTS/good.ptx"
}

@test "an error that blames nobody leaves that module unjudged, and the others are tried" {
	ptx fine
	for call in cuModuleLoadData cuModuleGetFunctionCount cuModuleEnumerateFunctions cuModuleUnload; do
		ptx a "$call=999"
		expect 4 jit --json --containers -j 1 a.ptx fine.ptx
		assert_json '[.results[] | [.status, .cause, .error, .agrees]]' \
			'[["skipped","driver_error","CUDA_ERROR_UNKNOWN",null],["loaded",null,null,true]]'
	done
	DOUBLE_FAULTS=cuLaunchKernel=999 expect 4 jit fine.ptx
}

@test "--arch native works, since the driver stays out of the parent" {
	assemble fatbin a.fatbin 'compute_75 compute_86'
	start_jit --json --arch native a.fatbin
	wait "$JOB"
	output=$(<out)
	assert_json '[.results[] | [.target, .status]]' '[["compute_86","loaded"]]'
	run -1 grep "^$JOB " calls
	assert_no_workers
}

@test "a driver that crashes while the GPUs are listed does not take check with it" {
	DOUBLE_FAULTS=cuDeviceGetName=crash expect 4 check "$FIXTURES/lz4.fatbin"
	assert_contains "$output$stderr" 'Segmentation fault'
	TMPDIR=$PWD/missing run -0 "$FATSCOPE" check "$FIXTURES/lz4.fatbin"
}

@test "workers start however fatscope was started" {
	mkdir bin && cp "$FATSCOPE" bin/real && ln -s real bin/cuobjdump
	# By a name that is a command's, and not the file's.
	run -0 bash -c 'exec -a jit bin/cuobjdump jit "$1"' - "$GPU_INPUTS/good.ptx"
	# With no standard input or error, whose numbers then go to other files.
	run -0 bash -c '"$@" <&- 2>&-' - "$FATSCOPE" jit "$GPU_INPUTS/good.ptx"
	# By the dynamic loader.
	local loader
	loader=$(ldd "$FATSCOPE" | awk '$1 ~ /^\/.*\/ld/ { print $1 }')
	run -0 env -u LD_LIBRARY_PATH "$loader" --library-path "$LD_LIBRARY_PATH" "$FATSCOPE" jit \
		"$GPU_INPUTS/good.ptx"
	# From a file that is gone by the time it needs a worker.
	mkfifo gate
	{ rm bin/real && cat "$GPU_INPUTS/good.ptx"; } >gate 3>&- &
	run -0 bin/real jit gate
}

@test "a library that is not the driver is named as such" {
	use_no_driver
	ln -sf "$(ldd "$BUILD_DIR/libcuda-double/new/libcuda.so.1" | awk '/liblz4/ { print $3 }')" \
		"$LD_LIBRARY_PATH/libcuda.so.1"
	expect 4 jit "$GPU_INPUTS/good.ptx"
	assert_contains "$stderr" 'lacks cuDriverGetVersion'
}

@test "a driver that hangs at the start is given up" {
	DOUBLE_FAULTS=cuInit=hang expect 4 jit --timeout 1 "$GPU_INPUTS/good.ptx"
	assert_contains "$stderr" 'the driver did not start: no answer within 1 s'
	assert_no_workers
}

@test "a failure before the machine's trouble still counts" {
	ptx late cuModuleLoadData=223
	expect 1 jit --json -j 1 "$GPU_INPUTS/broken.ptx" late.ptx
	assert_json '[.stopped, .counts.failed, .counts.not_reached]' '["trouble",1,1]'
}

@test "a module that finds no memory is not judged" {
	ptx big cuModuleLoadData=2 && ptx small
	assemble fatbin a.fatbin compute_75,file=big.ptx compute_75,file=small.ptx
	expect 4 jit --json a.fatbin
	assert_json '[.results[] | [.status, .cause]]' '[["skipped","out_of_memory"],["loaded",null]]'
}

@test "--device picks the GPU" {
	use_libcuda_double '5.0=First,9.0=Second'
	expect 1 jit "$FIXTURES/libdemo.so"
	expect 0 jit --device 1 "$FIXTURES/libdemo.so"
	assert_line 'Second \(device 1, compute capability 9\.0\)'
	expect 2 jit --device 2 "$FIXTURES/libdemo.so"
	assert_contains "$stderr" 'there is no device 2'
}

@test "a hang, a crash and a sticky error each cost one module" {
	ptx a cuModuleLoadData=hang && ptx b && ptx c cuFuncLoad=crash && ptx d
	ptx e cuModuleLoadData=700 && ptx f
	expect 1 jit --json -j 1 --timeout 3 ./*.ptx
	assert_json '[.results[].status]' '["timeout","loaded","crashed","loaded","skipped","loaded"]'
	assert_json '.results[2].log' $'the test double crashes on request\nthe worker ended: Segmentation fault'
	assert_calls cuInit 4
	assert_no_workers
}

@test "workers are reused, and release their context" {
	expect 0 jit -j 1 "$FIXTURES/libdemo.so"
	assert_calls cuInit 1
	assert_calls cuDevicePrimaryCtxRelease_v2 1
	assert_no_workers
}

@test "a driver that hangs at the end does not hold back the answer" {
	DOUBLE_FAULTS=cuDevicePrimaryCtxRelease_v2=hang expect 0 jit -j 1 "$GPU_INPUTS/good.ptx"
	assert_no_workers
}

@test "a GPU that admits one process gets one worker" {
	ptx a cuModuleLoadData=hang && ptx b
	DOUBLE_EXCLUSIVE=$PWD/lock expect 1 jit --json -j 4 --timeout 3 a.ptx b.ptx
	assert_json '[[.results[].status], .stopped]' '[["timeout","loaded"],null]'
}

@test "--fail-fast stops at once, with another worker still busy" {
	ptx a cuModuleLoadData=hang && ptx b cuModuleLoadData=218 && ptx c
	expect 1 jit --json -j 2 --fail-fast a.ptx b.ptx c.ptx
	assert_json '[.stopped, [.results[].status], .counts.not_reached]' '["fail_fast",["failed"],2]'
	assert_no_workers
}

@test "Ctrl-C prints the results so far, and leaves no worker" {
	ptx a && ptx b cuModuleLoadData=hang && ptx c
	start_jit -j 1 a.ptx b.ptx c.ptx
	eventually assert_calls cuModuleLoadData 3
	signal_jit INT
	assert_equal "$status" 130
	assert_line '^Cannot tell: 1 module loaded, 2 not reached; the run was interrupted'
	assert_no_workers
}

@test "SIGTERM still gives whole JSON" {
	ptx a cuModuleLoadData=hang
	start_jit --json -j 1 a.ptx
	eventually assert_calls cuModuleLoadData 1
	signal_jit TERM
	assert_equal "$status" 143
	assert_json '[.ok, .stopped, .counts.not_reached]' '[false,"interrupted",1]'
	assert_no_workers
}

@test "workers do not outlive a fatscope that is killed" {
	ptx a cuModuleLoadData=hang
	start_jit -j 1 a.ptx
	eventually assert_calls cuModuleLoadData 1
	signal_jit KILL
	eventually assert_no_workers
}

@test "a terminal gets progress with an estimate" {
	ptx a && ptx b cuModuleLoadData=hang
	run env TERM=xterm COLUMNS=100 "$PYTHON" -c 'import pty, sys; pty.spawn(sys.argv[1:])' \
		"$FATSCOPE" jit -j 1 --timeout 4 a.ptx b.ptx
	assert_line '1 of 2 modules, about .* left'
	assert_line '1 module loaded, 1 timed out'
}

@test "each failed allocation gives a clean error" {
	unset DOUBLE_LOG
	run -0 "$BUILD_DIR/tests/faults/sweep" allocation jit -j 1 "$GPU_INPUTS/broken.ptx"
	run -0 "$BUILD_DIR/tests/faults/sweep" allocation jit -j 1 --json --containers --sample 1 \
		"$FIXTURES/situations/partial-sm_75.fatbin"
}
