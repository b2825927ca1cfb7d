#!/usr/bin/env bats
# What public scripts ask of cuobjdump. The expected text is that of NVIDIA's 13.2.

load helpers

@test "Triton finds a release in --version" {
	ln -s "$FATSCOPE" cuobjdump
	run -0 ./cuobjdump --version
	assert_line 'release 13\.2$'
	assert_line "fatscope $(cat "$ROOT/VERSION")"
}

@test "--list-text numbers each function's code through the file" {
	expect 0 cuobjdump --list-text -lptx "$FIXTURES/libscale.so"
	assert_equal "$output" 'SASS text section 1 : x-scale.sm_75.elf.bin
PTX file    1: libscale.1.sm_86.ptx
SASS text section 2 : x-scale.sm_86.elf.bin'
	expect 0 cuobjdump -ltext "$FIXTURES/changes/none.fatbin"
	assert_line '^SASS text section 4 : x-first.sm_90.elf.bin$'
	expect 0 cuobjdump -ltext "$FIXTURES/scale.sm_75.cubin"
	assert_equal "$output" 'SASS text section 1 : scale.sm_75-scale.sm_75.elf.bin'
	expect 0 cuobjdump -ltext "$FIXTURES/debug.fatbin"
	assert_equal "$output" 'SASS text section 1 : scale-scale.sm_75.elf.bin'
	expect 0 cuobjdump -ltext -lelf "$FIXTURES/libscale.so"
	assert_lacks "$output" SASS
}

@test "--extract-text writes the code of the functions that match" {
	expect 0 cuobjdump -xtext sm_86 "$FIXTURES/libscale.so"
	assert_equal "$output" 'Extracting SASS text section 2 : x-scale.sm_86.elf.bin'
	assert_equal "$(ls)" x-scale.sm_86.elf.bin
	expect 0 cuobjdump -xtext all "$FIXTURES/scale.sm_75.cubin"
	tail -c +$((0x680 + 1)) "$FIXTURES/scale.sm_75.cubin" | head -c 256 |
		cmp - scale.sm_75-scale.sm_75.elf.bin
}

@test "a function's name does not steer where its code is written" {
	mkdir -p inner/k-
	LC_ALL=C sed 's,scale,/../s,g' "$FIXTURES/scale.sm_75.cubin" >k.cubin
	cd inner
	expect 0 cuobjdump -xtext all ../k.cubin
	assert_equal "$(find .. -name '*.bin')" ../inner/k-_.._s.sm_75.elf.bin
}

@test "a damaged cubin has no text, and fails" {
	head -c 900 "$FIXTURES/scale.sm_75.cubin" >cut.cubin
	assemble fatbin k.fatbin 'sm_75,file=cut.cubin sm_80'
	for option in -ltext -elf; do
		expect 1 cuobjdump $option k.fatbin
		assert_line 'x-scale.sm_80|sm=80'
	done
}

@test "--dump-elf prints sections, symbols, attributes and code" {
	expect 0 cuobjdump --dump-elf "$FIXTURES/scale.sm_75.cubin"
	for text in $'\n64-bit ELF: type=ET_EXEC, ABI=8, sm=75, toolkit=13.0, flags=0x6004b04\nSections:\n' \
		$'\n    d    680    100  0 80                     PROGBITS        6    3  8000008 .text.scale\n' \
		$'\n 0x8               0           0x100     0x12     0x10    0xd     scale\n' \
		$'EIATTR_REGCOUNT\n\tFormat:\tEIFMT_SVAL\n\tValue:\tfunction: scale(0x8)\tregister count: 8\n' \
		$'Index : 0x0\tOrdinal : 0x1\tOffset  : 0x8\tSize    : 0x4\n' \
		$'\n.text.scale\nlmem=0\tsmem=0\n0x00017a02 0x00000a00 0x00000f00 0x000fe400\n'; do
		assert_contains "$output" "$text"
	done
	expect 0 cuobjdump -elf -arch sm_75 "$FIXTURES/libdemo-next.so"
	assert_line '^64bit elf: type=2, abi=7, sm=75, toolkit=118, flags = 0x4b054b$'
	assert_line $'^bar = 1\treg = 9\tlmem=0\tsmem=1024$'
}
