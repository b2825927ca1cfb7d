# Device code that lies in no container: PTX as text or in gzip, cubins, and clang's offload images.
# shellcheck disable=SC2154
load helpers
load libcuda_double

LISTED='[.files[].entries[] | "\(.container):\(.target):\(.compression):\(.placement)"] | join(" ")'

# usage: ptx SM KERNEL [ISA]
ptx() {
	printf '.version %s\n.target sm_%s\n.address_size 64\n' "${3:-7.0}" "$1"
	printf '.global .b8 table[2] = {1, 2};\n.visible .entry %s()\n.pragma "nounroll";\n{\nret;\n}\n' "$2"
}

# usage: lists_everywhere FILE ENTRIES. As a file, a pipe, a member and a snapshot.
lists_everywhere() {
	zip -q "$1.zip" "$1"
	fatscope snapshot -o "$1.snapshot" "$1" >/dev/null
	for input in "$1" "$1.zip" "$1.snapshot" -; do
		expect 0 list --json "$input" < <(cat "$1")
		assert_json "$LISTED" "$2"
	done
}

@test "PTX text is found with or without a closing NUL, and extracted as it was" {
	{ printf 'panicked at' && ptx 75 first && ptx 80 second && printf '.visible text\0'; } >data
	{ cat "$FIXTURES/scale.ptx" && printf '\0'; } >>data
	assemble elf x.so .rodata=data
	lists_everywhere x.so '1:compute_75:none:embedded 2:compute_80:none:embedded 3:compute_75:none:embedded'
	for input in x.so x.so.zip; do
		expect 0 extract -o "out-$input" "$input"
		cmp "out-$input"/*.2.*ptx <(ptx 80 second)
		cmp "out-$input"/*.3.*ptx "$FIXTURES/scale.ptx"
	done
}

@test "PTX in gzip, as FFmpeg has it, is judged; other gzip data is no code" {
	{ ptx 90 blur | gzip && seq 1000 | gzip; } >data
	assemble elf x.so .rodata=data
	lists_everywhere x.so 1:compute_90:gzip:embedded
	expect 1 check --gpu 7.5 x.so
	transcribe
	expect 0 kernels x.so.zip
	assert_line blur
}

@test "PTX in gzip is found behind a licence of any length, and C behind one is no code" {
	for lines in 300 30000; do
		seq "$lines" | sed 's,^,// ,' >licence
		{ ptx 90 blur | cat licence - | gzip && echo 'int x = 1;' | cat licence - | gzip; } >data
		assemble elf "$lines.so" .rodata=data
		lists_everywhere "$lines.so" 1:compute_90:gzip:embedded
	done
}

@test "jit loads embedded PTX and offload images, and cuobjdump sees neither" {
	use_libcuda_double 9.0
	gzip <"$FIXTURES/scale.ptx" >data && assemble elf x.so .rodata=data
	expect 0 jit --json - < <(cat x.so)
	assert_json '[.results[].status]' '["loaded"]'
	expect 0 jit --containers --json "$FIXTURES/offload.o"
	assert_json '[.results[] | [.target, .status]]' '[["sm_90","loaded"]]'
	run "$FATSCOPE" cuobjdump -lptx x.so
	assert_contains "$output" 'does not contain device code'
}

@test "damaged PTX in gzip is an error" {
	seq 2000 | sed 's,^,// ,' | cat "$FIXTURES/scale.ptx" - | gzip -n >data
	poke data $(($(wc -c <data) - 8)) '\0\0\0\0'
	assemble elf x.so .rodata=data
	expect 2 x.so
	assert_contains "$stderr" 'x.so: offset 0x40 in .rodata: code in gzip is not valid'
}

@test "embedded PTX that is newer than the driver names the driver that it needs" {
	ptx 86 twice 9.0 >data && assemble elf server .rodata=data
	expect 1 check --gpu 'RTX 3090' --driver 550 server
	transcribe
}

@test "modules with the same kernels are alternatives, and others are each needed" {
	{ ptx 90 gemm && ptx 70 gemm; } >data && assemble elf same.so .rodata=data
	lists_everywhere same.so '1:compute_90:none:embedded 1:compute_70:none:embedded'
	expect 0 check --gpu 7.5 same.so
	{ ptx 90 gemm && ptx 70 fill; } >data && assemble elf differ.so .rodata=data
	expect 1 check --gpu 7.5 differ.so
	transcribe
}

@test "a compiler's templates and helpers only look like PTX" {
	{
		printf '.version %%d.%%d\n.target sm_%%d\n.visible .entry k() { ret; }\n\0'
		printf '.version 7.0\n.target sm_50\n.address_size 64\n\0'
		printf '.version 7.0\n.target sm_50\n.func helper() { ret; }\n\0'
		printf '.version 7.0\n.target sm_50\n.visible .entry k() {\n\0'
	} >data
	ptx 75 k >code
	assemble elf x.so .rodata=data .text=code .debug_str=code
	expect 3 x.so
	expect 3 - < <(cat x.so)
}

@test "PTX is found wherever it lies in the reader's window" {
	for padding in 131000 131004 131008 1300000; do
		{ head -c $padding /dev/zero && ptx 75 k && seq 30000 | sed 's,.*,.func f&() { ret; },'; } >data
		assemble elf x$padding.so .rodata=data
		lists_everywhere x$padding.so 1:compute_75:none:embedded
	done
}

@test "bare cubins beside containers count in a verdict" {
	assemble fatbin stub sm_75,empty
	assemble elf aot.so .rodata="$FIXTURES/scale.sm_90a.cubin" .nv_fatbin=stub
	expect 1 check --gpu 7.5 aot.so
	expect 0 check --gpu 9.0 - <aot.so
	expect 1 verify --arch sm_75 aot.so
	fatscope snapshot -o saved aot.so
	expect 4 check --gpu 7.5 saved
	assemble elf mixed.so .rodata="$FIXTURES/scale.sm_90a.cubin" .nv_fatbin="$FIXTURES/lz4.fatbin"
	expect 0 check --json --gpu 7.5 mixed.so
	assert_json '[.exceptions[].kind]' '["bare_in_data"]'
	assert_equal "$stderr" ''
	expect 1 check --strict --gpu 7.5 mixed.so
}

@test "in a listing they are left to --deep, with a word" {
	assemble elf x.so .rodata="$FIXTURES/scale.sm_90a.cubin" .nv_fatbin="$FIXTURES/situations/sm_80.fatbin"
	fatscope snapshot -o x.snapshot x.so
	for input in x.so x.snapshot -; do
		expect 0 list "$input" < <(cat x.so)
		assert_lacks "$output" sm_90a
		assert_contains "$stderr" '--deep includes them'
	done
	expect 0 list --deep x.so
	assert_line 'sm_90a .*bare'
	assert_equal "$stderr" ''
}

@test "the header of a cubin that is not there hides no PTX behind it" {
	{ head -c 64 "$FIXTURES/scale.sm_90a.cubin" && ptx 75 k; } >data
	assemble elf x.so .nv_fatbin="$FIXTURES/tile.fatbin" .rodata=data
	lists_everywhere x.so '1:tile_100:zstd:registered 2:compute_75:none:embedded'
}

@test "clang's offload section: cubins for one unit are one container, and bitcode is cannot tell" {
	cp "$FIXTURES"/offload*.o .
	lists_everywhere offload.o '1:sm_75:none:offloaded 1:sm_90:none:offloaded'
	expect 0 check --gpu 7.5,9.0 offload.o
	expect 1 check --gpu 8.6 offload.o.zip
	lists_everywhere offload-lto.o 1:lto_80:none:offloaded
	expect 4 check --gpu 8.6 offload-lto.o
}

@test "an offload binary that overstates its size hides nothing behind it" {
	cp "$FIXTURES/offload.o" x.o
	first=$(LC_ALL=C grep -abo $'\x10\xff\x10\xad' x.o | head -n 1 | cut -d: -f1)
	poke x.o $((first + 15)) '\020'
	fatscope snapshot -o saved x.o
	for build in x.o saved; do
		expect 0 list --json $build
		assert_json '[.files[].entries[].target]' '["sm_75","sm_90"]'
	done
}

@test "an offload bundle for NVIDIA is not a ROCm build" {
	for triple in nvptx64-nvidia amdgcn-amd-hsa; do
		printf '__CLANG_OFFLOAD_BUNDLE__\1\0\0\0\0\0\0\0%016d\23\0\0\0\0\0\0\0cuda-%s' 0 $triple |
			cat - "$FIXTURES/scale.sm_75.cubin" >$triple
	done
	expect 0 check --gpu 7.5 nvptx64-nvidia
	expect 3 amdgcn-amd-hsa
	assert_contains "$stderr" ROCm
}

@test "code that only a compiler can read is cannot tell, with its name" {
	printf '\xed\x43\x4e\x7f%060d' 0 | tee k.optixir >k.ltoir
	assemble elf gcc.o .gnu.lto__ZL24__sti____cudaRegisterAllv.1=k.ltoir
	printf 'BC\xc0\xde\0\0\0\0__cudaRegisterFatBinary' >clang.o
	for pair in 'k.optixir OptiX' 'k.ltoir LTO' 'gcc.o host' 'clang.o host'; do
		expect 4 check --gpu 7.5 "${pair% *}"
		transcribe
		expect 4 check --gpu 7.5 "$FIXTURES/scale.ptx" "${pair% *}"
	done
	fatscope snapshot -o both "$FIXTURES/scale.ptx" gcc.o
	expect 4 check --gpu 7.5 both
	assemble elf plain.o .gnu.lto_main.1=k.ltoir
	expect 3 plain.o
}

@test "a library that links NVRTC compiles its kernels at run time" {
	assemble elf x.so --needed libnvrtc.so.12
	expect 3 x.so
	assert_contains "$stderr" 'compiles its kernels at run time'
}

@test "a PTX file may have line markers, but not a second module" {
	{ echo '# 1 "k.ptx"' && ptx 90 k; } >marked.ptx
	expect 1 check --gpu 7.5 marked.ptx
	{ ptx 75 a && ptx 90 b; } >two.ptx
	expect 2 check --gpu 7.5 two.ptx
	transcribe
}

@test "against a snapshot of version 1, code outside containers is no change, and that is said" {
	mkdir build && cp "$ROOT/tests/released/0.1.0/inputs/libdemo.so" build
	ptx 90 k >data && assemble elf build/text.so .rodata=data
	expect 0 diff --fail-on lost-gpu "$ROOT/tests/released/0.1.0/snapshots/plain.snapshot" build
	assert_contains "$stderr" 'its code outside containers is not compared'
}

@test "in a folder, only what follows the module of a bitcode file is searched" {
	mkdir skipped found
	# A module block of six words.
	printf 'BC\xc0\xde\x21\x0c\0\0\6\0\0\0__cudaRegisterFatBinary\0' >skipped/x.o
	cat skipped/x.o - <<<__cudaRegisterFatBinary >found/x.o
	expect 3 skipped
	expect 4 found
}
