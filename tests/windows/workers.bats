# jit's workers end, with all that they started, and leave no file behind.
load helpers
load ../cli/jit_helpers

offline() {
	mkdir -p temp
	TMPDIR=$(on_drive temp) "$@" --offline --gpu 9.0 --ptxas "$WINDOWS_BUILD/double/ptxas.exe" a.ptx
}

@test "Ctrl-C prints the results so far" {
	ptx a && ptx b cuModuleLoadData=hang && ptx c
	start_jit -j 1 a.ptx b.ptx c.ptx
	eventually assert_calls cuModuleLoadData 3
	signal_jit INT
	assert_equal "$status" "$INTERRUPTED"
	assert_line '^Cannot tell: 1 module loaded, 2 not reached; the run was interrupted'
	assert_contains "$(<err)" 'fatscope: interrupted'
	eventually assert_no_workers
}

@test "a crash in the driver costs one module" {
	ptx a cuModuleLoadData=crash && ptx b
	expect 1 jit -j 1 a.ptx b.ptx
	assert_contains "$output" 'the test double crashes on request'
	assert_contains "$output" 'the worker ended: exception 0xC0000005'
	assert_line '^No: 1 module loaded, 1 crashed'
}

@test "a ptxas that crashes or hangs" {
	ptx a ptxas=crash
	offline expect 1 jit
	assert_contains "$output" 'ptxas ended: it crashed'
	ptx a ptxas=hang
	offline expect 1 jit --timeout 5
	assert_contains "$output" 'no answer within 5 s'
	eventually assert_no_workers
	assert_equal "$(ls -A temp)" ''
}

@test "no ptxas outlives Ctrl-C, or a fatscope that is killed" {
	ptx a ptxas=hang
	for signal in INT KILL; do
		: >calls
		offline start_jit
		eventually assert_calls ptxas 2
		signal_jit $signal
		eventually assert_no_workers
		[ $signal = KILL ] || assert_equal "$(ls -A temp)" ''
	done
}

@test "a nvcuda.dll beside the program or in the current folder is not loaded" {
	cp "$WINDOWS_BUILD/double/nvcuda.dll" "$FATSCOPE_EXE" .
	: >nvcuda.dll
	FATSCOPE_EXE=$PWD/fatscope.exe expect 0 check --json "$FIXTURES/scale.dll"
	assert_calls cuInit 1
}

@test "without a driver, the message names nvcuda.dll" {
	use_no_driver
	expect 4 check "$FIXTURES/scale.dll"
	assert_contains "$stderr" 'no NVIDIA driver was found (nvcuda.dll'
}
