# NVIDIA's own Windows programs.
load helpers

setup_file() {
	export TOOLKIT=$BATS_FILE_TMPDIR/nvidia/cu13
	for wheel in "$WINDOWS_BUILD"/downloads/nvidia_cuda_*.whl; do
		bsdtar -xf "$wheel" -C "$BATS_FILE_TMPDIR" 'nvidia/*/bin/*.exe'
	done
}

@test "jit --offline compiles and links, with the toolkit of CUDA_PATH" {
	mkdir 临时
	CUDA_HOME='' CUDA_PATH=$(on_drive "$TOOLKIT") TMPDIR=$(on_drive 临时) \
		expect 0 jit --offline --gpu 9.0 "$FIXTURES"/{scale.dll,liblinked.so}
	assert_line 'Linked: +container 3, again, from its 2 inputs'
	assert_line '^Yes: 2 modules compiled'
	assert_equal "$(ls -A 临时)" ''
}

@test "ptxas is found on PATH, and its complaint is shown" {
	WINEPATH="C:\\nothing;\"$(on_drive "$TOOLKIT/bin")\"" \
		expect 1 jit --offline --gpu 9.0 "$ROOT/tests/gpu/broken.ptx"
	assert_line "error +: Not a name of any known instruction: 'no_such_instruction'$"
}

@test "--sass" {
	NVDISASM_PATH=$(on_drive "$TOOLKIT/bin") expect 0 dump --sass --arch sm_86 "$FIXTURES/scale.dll"
	assert_line ' EXIT ;$'
	NVDISASM_PATH=$(on_drive "$TOOLKIT/bin") expect 2 dump --sass "$FIXTURES/scale.sm_35.cubin"
	assert_contains "$stderr" 'nvdisasm fatal'
}

@test "a batch file is not run, since cmd.exe would read the arguments" {
	echo 'echo >ran' >ptxas.bat
	expect 2 jit --offline --gpu 9.0 --ptxas ptxas.bat "$FIXTURES/scale.ptx"
	[ ! -e ran ]
}
