# Paths, wildcards and pipes, as Windows has them.
load helpers

setup() {
	common_setup
	mkdir -p site/torch/lib site/other
	cp "$FIXTURES/scale.dll" site/torch/lib/a.dll
	cp "$FIXTURES/scale32.dll" 'site/other/B[1].DLL'
	(cd site && zip -qr ../torch-1.whl torch)
}

@test "backslashes and drive letters" {
	expect 0 --json 'site\torch\lib\a.dll' "$(on_drive site/other)\\"
	assert_json "$PATHS" "site/torch/lib/a.dll Z:$PWD/site/other/B[1].DLL"
	expect 0 --json "$(on_drive torch-1.whl):torch\\lib\\a.dll"
	assert_json "$PATHS" "Z:$PWD/torch-1.whl:torch/lib/a.dll"
	expect 0 --json --include 'torch\lib\*' site
	assert_json "$PATHS" site/torch/lib/a.dll
	expect 0 --json "\\\\?\\$(on_drive site/torch/lib/a.dll)"
	expect 0 extract -o "$(on_drive new/folder)" 'site\torch'
	[ -s new/folder/a.dll.1.sm_75.cubin ]
}

@test "a drive is not taken for a package of that name" {
	cp torch-1.whl Z
	expect 2 'Z:\torch\lib\a.dll'
	assert_contains "$stderr" 'cannot open: No such file or directory'
}

@test "a file is read once, in whatever case it is named" {
	expect 0 --json site/torch/lib/a.dll 'SITE\Torch\lib\A.DLL'
	assert_json '.files | length' 1
}

@test "wildcards in operands are expanded, in any case and at any depth" {
	expect 0 --json '*.WHL'
	assert_json "$PATHS" torch-1.whl:torch/lib/a.dll
	expect 0 --json 'site\*\b[1].dl?' 'site\*\*\*.*'
	assert_json "$PATHS" 'site/other/B[1].DLL site/torch/lib/a.dll'
	expect 0 --json 'torch-?.whl:torch\lib\a.dll'
	assert_json "$PATHS" torch-1.whl:torch/lib/a.dll
}

@test "a wildcard that matches nothing is an error, and one in an option is left alone" {
	expect 2 torch-1.whl '*.conda'
	assert_contains "$stderr" '*.conda: cannot open'
	cp "$FIXTURES/scale.dll" here.dll
	expect 0 --json --include '*.dll' torch-1.whl
	assert_json "$PATHS" torch-1.whl:torch/lib/a.dll
}

@test "names in any script" {
	mkdir 'Ядро 😀'
	cp "$FIXTURES/scale.dll" 'Ядро 😀/核心.dll'
	expect 0 --json 'ядро*'
	assert_json "$PATHS" 'Ядро 😀/核心.dll'
	expect 0 snapshot -o 'Ядро 😀\基线.snapshot' 'Ядро 😀\核心.dll'
	[ -s 'Ядро 😀/基线.snapshot' ]
}

@test "paths of more than 260 characters" {
	long=$(printf 'a-folder-with-a-long-name-%02d/' {1..20})
	mkdir -p "$long" && cp torch-1.whl "$long"
	expect 0 --json a-folder-with-a-long-name-01
	assert_json "$PATHS" "${long}torch-1.whl:torch/lib/a.dll"
	expect 0 extract -o "${long}out" "$long*.whl"
	[ -s "${long}out/a.dll.1.sm_75.cubin" ]
}

@test "pipes carry bytes unchanged, and one that closes is no error" {
	printf '\r\n\032' >first
	tar -cf - first site | fatscope snapshot -o - - >piped
	grep -q a.dll piped
	run -1 grep -c $'\r' piped
	assemble fatbin many '3000* compute_75'
	fatscope dump --ptx many 2>errors | head -c 1
	assert_equal "${PIPESTATUS[0]}: $(<errors)" '0: '
}

@test "TEMP chooses the temporary folder, which is left empty" {
	head -c 5M /dev/zero | cat "$FIXTURES/scale.sm_75.cubin" - >padded
	assemble fatbin large sm_75,file=padded
	mkdir 临时
	TMPDIR=$(on_drive 临时) expect 0 extract -o out - <large
	assert_equal "$(ls -A 临时)" ''
	TMPDIR=$(on_drive missing) expect 2 extract -o out - <large
	assert_contains "$stderr" "in Z:$PWD/missing (TEMP chooses the folder): No such file"
}

@test "a copy named cuobjdump.exe is that command" {
	cp "$FATSCOPE_EXE" cuobjdump.EXE
	FATSCOPE_EXE=$PWD/cuobjdump.EXE expect 0 -lelf 'site\torch\lib\a.dll'
	assert_line '^ELF file +1: a.1.sm_75.cubin$'
}
