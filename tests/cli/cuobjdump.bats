# The expected texts are those of cuobjdump 13.2. tests/corpus/cuobjdump.bats runs the real one.
# shellcheck disable=SC2154
load helpers

files_here() {
	find . -mindepth 1 -printf '%P\n' | LC_ALL=C sort | paste -sd' '
}

# A test double: it prints its options and the size of its input, then two functions.
nvdisasm_double() {
	mkdir -p bin
	cat >bin/nvdisasm <<-'END'
		#!/bin/sh
		printf '\t%s %s %s %s\n' "$1" "$2" "$3" "$(wc -c <"$4")"
		printf '\t\tFunction : %s\n\t\tcode of %s\n' other other scale scale
	END
	chmod +x bin/nvdisasm
	export NVDISASM_PATH=$PWD/bin
}

@test "-lelf and -lptx number each kind apart, and drop only a cubin's f" {
	assemble fatbin libk.so.2 'sm_75 compute_75 sm_90a' 'sm_100f compute_100f'
	expect 0 cuobjdump -lelf -lptx libk.so.2
	assert_equal "$output" "ELF file    1: libk.so.1.sm_75.cubin
PTX file    1: libk.so.1.sm_75.ptx
ELF file    2: libk.so.2.sm_90a.cubin
ELF file    3: libk.so.3.sm_100.cubin
PTX file    2: libk.so.2.sm_100f.ptx"
	assert_equal "$stderr" ""
}

@test "a link named cuobjdump runs the command" {
	ln -s "$FATSCOPE" cuobjdump
	assert_equal "$(./cuobjdump -lptx "$FIXTURES/scale.o")" "PTX file    1: scale.1.sm_86.ptx"
	run -255 ./cuobjdump "$FIXTURES/cpu-only.so"
}

@test "each long option does what its short form does" {
	local file=$FIXTURES/liblinked.so
	while IFS='|' read -r brief full; do
		# shellcheck disable=SC2086
		expect 0 cuobjdump $brief "$file"
		local wanted=$output
		[ "$wanted" != "$(fatscope cuobjdump "$file")" ]
		# shellcheck disable=SC2086
		expect 0 cuobjdump "$file" $full
		assert_equal "$output" "$wanted"
	done <<-END
		-lelf|--list-elf
		-all -lptx|--all-fatbin --list-ptx
		-xelf all|--extract-elf=all
		-all -xptx=all|-all --extract-ptx all
		-all -ptx|-all --dump-ptx
		-res-usage -fun x|--dump-resource-usage --function x
		-symbols|--dump-elf-symbols
		-arch sm_86|--gpu-architecture=sm_86
		-elf|--dump-elf
		-ltext|--list-text
		-xtext all|--extract-text=all
		-V|--version
		-h|--help
	END
}

@test "-arch ignores suffixes, takes old targets, and renumbers" {
	assemble fatbin k.fatbin 'sm_35 sm_90 sm_90a'
	expect 0 cuobjdump -lelf -arch sm_90a k.fatbin
	assert_equal "$output" $'ELF file    1: k.1.sm_90.cubin\nELF file    2: k.2.sm_90a.cubin'
	expect 0 cuobjdump -lelf -arch sm_35 k.fatbin
	assert_equal "$output" "ELF file    1: k.1.sm_35.cubin"
	expect 0 cuobjdump -lelf -arch sm_80 k.fatbin
	assert_equal "$output$stderr" "cuobjdump info    : No ELF file found to extract from '$PWD/k.fatbin'. You may try with -all option."
}

@test "a bare cubin has no number and no header, and -arch goes by its a" {
	expect 0 cuobjdump -lelf -arch sm_80 "$FIXTURES/scale.sm_35.cubin"
	assert_equal "$output" "ELF file    1: scale.sm_35.sm_35.cubin"
	expect 0 cuobjdump -lelf -arch sm_80 "$FIXTURES/scale.sm_90a.cubin"
	assert_equal "$output" ""
	expect 0 cuobjdump "$FIXTURES/scale.sm_35.cubin"
	assert_equal "$output" ""
}

@test "relocatable code is shown with -all, or when there is no other" {
	assert_equal "$(fatscope cuobjdump -lelf "$FIXTURES/liblinked.so" | wc -l)" 2
	assert_equal "$(fatscope cuobjdump -lelf -all "$FIXTURES/liblinked.so" | wc -l)" 6
	assert_equal "$(fatscope cuobjdump -lelf "$FIXTURES/rdc.o" | wc -l)" 2
}

@test "containers in other sections are shown only when there are no others" {
	assert_equal "$(fatscope cuobjdump -lelf -all "$FIXTURES/rodata.so" | wc -l)" 2
	assemble elf stray.so .rodata="$FIXTURES/lz4.fatbin"
	assert_equal "$(fatscope cuobjdump -lelf stray.so | wc -l)" 2
}

@test "every member of an archive is announced, even when names repeat" {
	mkdir host device
	cp "$FIXTURES/cpu-only.so" host/a.o
	cp "$FIXTURES/scale.o" device/a.o
	cp "$FIXTURES/rdc.o" b.o
	ar qcS lib.a host/a.o device/a.o b.o host/a.o
	expect 0 cuobjdump -lelf -arch sm_75 lib.a
	assert_equal "$output" "
member $PWD/lib.a:a.o:

member $PWD/lib.a:a.o:
ELF file    1: lib.1.sm_75.cubin

member $PWD/lib.a:b.o:
ELF file    2: lib.2.sm_75.cubin

member $PWD/lib.a:a.o:"
}

@test "it reads DLLs, wheels, members and standard input" {
	cp "$FIXTURES/scale.dll" "$FIXTURES/cpu-only.dll" .
	"$PYTHON" -m zipfile -c w.whl scale.dll cpu-only.dll
	expect 0 cuobjdump -lptx scale.dll
	assert_equal "$output" "PTX file    1: scale.1.sm_86.ptx"
	expect 0 cuobjdump -lptx w.whl:scale.dll
	assert_equal "$output" "PTX file    1: scale.1.sm_86.ptx"
	expect 0 cuobjdump -lptx w.whl
	assert_equal "$output" $'\n'"member $PWD/w.whl:scale.dll:"$'\nPTX file    1: w.1.sm_86.ptx'
	expect 0 cuobjdump -xptx all - < <(cat scale.dll)
	grep -q '^.target sm_86' stdin.1.sm_86.ptx
}

@test "headers show the flags, the identifier and the options" {
	expect 0 cuobjdump "$FIXTURES/debug.fatbin"
	assert_contains "$output" "
Fatbin ptx code:
================
arch = sm_75
code version = [9,0]
host = linux
compile_size = 64bit
has debug info
compressed
identifier = scale.cu
ptxasOptions =  -g "
}

@test "members of a joined entry are indented under its header" {
	expect 0 cuobjdump -arch sm_75 "$FIXTURES/concat.fatbin"
	assert_contains "$output" $'\nFatbin concatenated entry code:\n===============================\ncode version = [0,1]\n'
	assert_contains "$output" $'compressed\n\n\tFatbin elf code:\n\t================\n\tarch = sm_75\n'
	assert_equal "$(fatscope cuobjdump "$FIXTURES/concat.fatbin" | grep -c concatenated)" 2
}

@test "-res-usage follows the order of the sections, and -symbols that of the symbols" {
	expect 0 cuobjdump -res-usage -symbols -arch sm_75 "$FIXTURES/moved-a.fatbin"
	assert_contains "$output" "
Resource usage:
 Common:
  GLOBAL:0
 Function _ZN4demo3sumEPKfPf:
  REG:9 STACK:0 SHARED:512 LOCAL:0 CONSTANT[0]:368 TEXTURE:0 SURFACE:0 SAMPLER:0
 Function _ZN"
	assert_contains "$output" "
STT_FUNC         STB_GLOBAL STO_ENTRY      _ZN4demo3sumEPKfPf
"
	assert_contains "$output" $'\n\nsymbols:\nSTT_FUNC         STB_LOCAL  STO_ENTRY      _ZN'
}

@test "-fun keeps the named functions, and warns of the others" {
	expect 0 cuobjdump -res-usage -fun _ZN4demo3sumEPKfPf,absent "$FIXTURES/moved-a.fatbin"
	assert_equal "$(grep Function <<<"$output")" " Function _ZN4demo3sumEPKfPf:"
	assert_equal "$stderr" "cuobjdump warning : Function listed in --function 'absent' not found"
}

@test "-ptx prints the text that -xptx writes" {
	expect 0 cuobjdump -xptx all "$FIXTURES/rdc.o"
	assert_equal "$output" "Extracting PTX file and ptxas options    1: rdc.1.sm_86.ptx -arch=sm_86 --compile-only  "
	grep -q '^.visible .entry' rdc.1.sm_86.ptx
	expect 0 cuobjdump -ptx "$FIXTURES/rdc.o"
	assert_contains "$output" "--compile-only  "$'\n'"$(cat rdc.1.sm_86.ptx)"
}

@test "-xelf writes the matching cubins without padding, and overrides listing" {
	head -c 3 /dev/zero | cat "$FIXTURES/scale.sm_35.cubin" - >"$BATS_TEST_TMPDIR/padded"
	assemble fatbin ../k.fatbin "sm_35,zstd,file=$BATS_TEST_TMPDIR/padded sm_75 sm_80 compute_80"
	expect 0 cuobjdump -xelf sm_35,k.3 -lptx ../k.fatbin
	assert_equal "$output" $'Extracting ELF file    1: k.1.sm_35.cubin\nExtracting ELF file    3: k.3.sm_80.cubin'
	assert_equal "$(files_here)" "k.1.sm_35.cubin k.3.sm_80.cubin"
	cmp k.1.sm_35.cubin "$FIXTURES/scale.sm_35.cubin"
}

@test "identifiers name the files, but cannot leave the folder or pose as options" {
	assemble fatbin ../k.fatbin $'sm_75,name=../../up.cu sm_80,name=/tmp/-rf.cu sm_86,name=a\e[2Jb'
	expect 0 cuobjdump -xelf all ../k.fatbin
	assert_equal "$(files_here)" "_rf.sm_80.cubin a_[2Jb.sm_86.cubin up.sm_75.cubin"
	for option in -lelf -symbols; do
		expect 0 cuobjdump "$option" ../k.fatbin
		assert_contains "$output" 'a\x1b[2Jb'
	done
}

@test "names that are too long for a file are shortened, and stay apart" {
	local long
	long=$(printf 'x%.0s' {1..300})
	assemble fatbin ../k.fatbin "sm_75,name=${long}1$long" "sm_75,name=${long}2$long"
	expect 0 cuobjdump -xelf all ../k.fatbin
	local names=(*.sm_75.cubin)
	assert_equal "${#names[@]} ${#names[0]}" "2 255"
	assert_contains "$output" ": ${names[1]}"
}

@test "extraction replaces a link without following it, and spares its input" {
	echo precious >target
	ln -s target scale.1.sm_75.cubin
	expect 0 cuobjdump -xelf sm_75 "$FIXTURES/scale.o"
	[ ! -L scale.1.sm_75.cubin ]
	assert_equal "$(cat target)" precious

	assemble fatbin k.sm_75.cubin sm_75,name=k.cu
	cp k.sm_75.cubin before
	expect 1 cuobjdump -xelf all k.sm_75.cubin
	cmp before k.sm_75.cubin
}

@test "a file that cannot be written is fatal" {
	mkdir scale.1.sm_75.cubin
	expect 1 cuobjdump -xelf all "$FIXTURES/scale.o"
	assert_contains "$stderr" "cuobjdump fatal   : Could not write 'scale.1.sm_75.cubin'"
	assert_equal "$output$(files_here)" scale.1.sm_75.cubin
}

@test "control characters in PTX are escaped, and Windows line ends are kept" {
	printf '.version 7.0\r\n.target sm_75\r\n// \033[2J\rx\n' >k.ptx
	assemble fatbin k.fatbin compute_75,file=k.ptx
	expect 0 cuobjdump -ptx k.fatbin
	assert_contains "$output" $'.target sm_75\r\n// \\x1b[2J\\x0dx'
}

@test "-sass passes each cubin to nvdisasm, and leaves no file" {
	nvdisasm_double
	mkdir tmp
	local cubin=$FIXTURES/scale.sm_100f.cubin
	TMPDIR=$PWD/tmp expect 0 cuobjdump --dump-sass "$cubin"
	assert_contains "$output" $'\n\tcode for sm_100\n\t-pb -hex -novliw '"$(wc -c <"$cubin")"$'\n'
	assert_equal "$(ls -A tmp)" ""
	expect 0 cuobjdump -sass -fun scale "$cubin"
	assert_equal "$output" $'\n\tcode for sm_100\n\t\tFunction : scale\n\t\tcode of scale'
}

@test "-sass fails when nvdisasm does, or is not there" {
	nvdisasm_double
	echo 'echo unknown target >&2; exit 1' >>bin/nvdisasm
	expect 1 cuobjdump -sass "$FIXTURES/scale.sm_35.cubin"
	assert_contains "$stderr" "nvdisasm failed with status 1: unknown target"
	rm bin/nvdisasm
	expect 1 cuobjdump -sass "$FIXTURES/scale.o"
	assert_contains "$stderr" "cannot run $PWD/bin/nvdisasm"
}

@test "an obfuscated entry gets a warning" {
	expect 0 cuobjdump -ptx "$FIXTURES/lto.fatbin"
	assert_line '^Fatbin nvvm code:$'
	assert_equal "$stderr" "cuobjdump warning : Can't deobfuscate entry '$FIXTURES/lto.fatbin' without obfuscation key"
}

@test "no device code is 255; a missing or empty file is 1" {
	expect 255 cuobjdump -lelf "$FIXTURES/cpu-only.so"
	assert_equal "$stderr" "cuobjdump info    : File '$FIXTURES/cpu-only.so' does not contain device code"
	expect 1 cuobjdump -lelf absent
	assert_equal "$stderr" "cuobjdump fatal   : Could not open input file '$PWD/absent'"
	touch empty
	expect 1 cuobjdump -lelf empty
}

@test "a file that is cut short fails in every mode" {
	head -c -100 "$FIXTURES/lz4.fatbin" >cut.fatbin
	for option in -lelf -lptx -xelf=all -ptx -res-usage -all; do
		expect 1 cuobjdump "$option" cut.fatbin
		assert_contains "$stderr" "cuobjdump fatal   : cut.fatbin: "
	done
}

@test "damaged code fails and is not written, and its neighbours are still shown" {
	head -c -8 "$FIXTURES/scale.sm_35.cubin" >../cut
	echo 'not PTX' >../text
	assemble fatbin ../k.fatbin 'sm_35,file=../cut sm_75 compute_75,file=../text'
	for option in -res-usage -symbols; do
		expect 1 cuobjdump "$option" ../k.fatbin
		assert_contains "$stderr" "sm_35 in container 1"
		assert_line 'scale'
	done
	expect 1 cuobjdump -ptx ../k.fatbin
	expect 1 cuobjdump -xelf all -xptx all ../k.fatbin
	assert_equal "$(files_here)" k.2.sm_75.cubin
}

@test "wrong usage, and flags that we lack, are refused by name" {
	while IFS='|' read -r arguments message; do
		# shellcheck disable=SC2086
		expect 1 cuobjdump "$FIXTURES/scale.o" $arguments
		assert_contains "$stderr" "$message"
		assert_equal "$output" ""
	done <<-END
		--sort-functions|does not support the option '-sort' (--sort-functions)
		-findex=3|does not support the option '-findex'
		-foo|cuobjdump fatal   : Unknown option 'foo'
		-arch|argument expected after '-arch'
		-lelf=1|no argument expected after '-lelf'
		-arch compute_75|Value 'compute_75' is not defined for option 'gpu-architecture'
		second.o|Name one input file, not 2
	END
}
