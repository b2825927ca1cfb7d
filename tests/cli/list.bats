# list, and through it the decoder's view of each kind of entry.
load helpers

LISTED='[.files[0].entries[].target] | join(" ")'

@test "the list of a fatbin, in full" {
	cp "$FIXTURES/lz4.fatbin" .
	expect 0 list lz4.fatbin
	assert_equal "$output" "lz4.fatbin
  CONTAINER  TARGET      KIND   CODEC  STORED  DECODED  OFFSET  SECTION
          1  sm_75       cubin  lz4     1,168    2,984    0x10  -
          1  compute_86  PTX    lz4       336      452   0x4e0  -        ISA 9.0
          1  sm_86       cubin  lz4     1,184    3,112   0x680  -"
}

@test "an entry's JSON has its place, and the offset leads to its header" {
	expect 0 list --json --arch sm_90a "$FIXTURES/libdemo.so"
	assert_json '.files[0].entries[] | [.container, .section, .loadable, .kind, .compression]' \
		'[3,".nv_fatbin",true,"cubin","lz4"]'
	offset=$(jq '.files[0].entries[0].offset' <<<"$output")
	assert_equal "$(od -An -tu4 -j $((offset + 0x1c)) -N4 "$FIXTURES/libdemo.so" | xargs)" 90
}

@test "each codec is named, and a cubin's decoded size is that of the bare file" {
	for codec in plain:none lz4:lz4 zstd:zstd; do
		expect 0 list --json "$FIXTURES/${codec%:*}.fatbin"
		assert_json '.files[0].entries[0] | "\(.compression) \(.decoded_bytes)"' \
			"${codec#*:} $(wc -c <"$FIXTURES/scale.sm_75.cubin")"
	done
}

@test "a and f targets keep their suffix, on cubins and PTX" {
	expect 0 list --json "$FIXTURES/suffixes.fatbin"
	assert_json "$LISTED" "sm_90 compute_90a sm_90a compute_100f sm_100f sm_120a"
}

@test "a bare cubin or PTX file names its own target" {
	cd "$FIXTURES"
	expect 0 list --json scale.sm_{35,75.abi7,90a.abi7,75,90a,100f}.cubin scale.ptx
	assert_json '[.files[].entries[].target] | join(" ")' \
		"sm_35 sm_75 sm_90a sm_75 sm_90a sm_100f compute_75"
}

@test "joined entries are listed one by one" {
	for name in concat concat-lineinfo; do
		expect 0 list --json "$FIXTURES/$name.fatbin"
		assert_json "$LISTED" "sm_100f compute_80 compute_90 sm_75 sm_80 sm_90a"
		assert_equal "$stderr" ""
	done
}

@test "LTO IR is opaque, and Tile IR is known" {
	expect 0 list --json "$FIXTURES/lto.fatbin" "$FIXTURES/tile.fatbin"
	assert_json '[.files[].entries[] | [.kind, .target, .opaque]]' \
		'[["ltoir","lto_75",true],["tileir","tile_100",false]]'
	assert_json .complete true
}

@test "an unknown kind is listed between its neighbours, with a warning" {
	assemble fatbin x 'sm_75 sm_80,kind=0x4000 sm_86'
	expect 0 list --json x
	assert_json '[.files[0].entries[] | [.kind, .kind_code]]' '[["cubin",2],["unknown",16384],["cubin",2]]'
	assert_json .complete false
	assert_contains "$stderr" "x: warning:"
	assert_contains "$stderr" "incomplete"
}

@test "an empty container is legal" {
	assemble fatbin x '' sm_75
	expect 0 list --json x
	assert_json '[.complete, .files[0].entries[].container]' '[true,2]'
}

@test "--arch, --kind and --container filter, alone and together" {
	filtered() {
		expect 0 list --json "${@:2}" "$FIXTURES/libdemo.so"
		assert_json "$LISTED" "$1"
	}
	filtered "sm_35 sm_35 sm_35 sm_35" --arch sm_35
	filtered "sm_35 sm_75 sm_86 sm_90a compute_75" --container 3
	filtered "sm_75 compute_75" --container 1 --arch 7.5+PTX
	filtered "sm_35 sm_86" --container 1 --arch sm_86 --arch 3.5
	filtered "compute_75" --container 2 --kind PTX
	filtered "compute_75" --container 2 --kind ptx --arch sm_75
	filtered "sm_35 sm_75 sm_86" --container 4 --kind elf
}

@test "a filter that matches nothing says what is there" {
	expect 0 list --arch sm_90 "$FIXTURES/libdemo.so"
	assert_equal "$output" ""
	assert_contains "$stderr" "the input has sm_35 sm_75 sm_86 sm_90a compute_75"
}

@test "a container that does not exist is not passed over in silence" {
	expect 0 list --container 5 "$FIXTURES/libdemo.so"
	assert_equal "$output" ""
	assert_contains "$stderr" "no entry matches"
}

@test "relocatable entries are marked, and --loadable leaves them out" {
	expect 0 list --json "$FIXTURES/liblinked.so"
	assert_json '[.files[0].entries[] | [.section, .loadable]] | unique' \
		'[[".nv_fatbin",true],["__nv_relfatbin",false]]'
	expect 0 list --json --loadable "$FIXTURES/liblinked.so"
	assert_json "$LISTED" "sm_75 sm_86"
}

@test "loose cubins, plain or in a zstd frame, are found in a file that has no container" {
	zip -qj loose.whl "$FIXTURES/loose.so"
	for input in "$FIXTURES/loose.so" loose.whl; do
		expect 0 list --json "$input"
		assert_json '[.files[0].entries[] | [.target, .compression, .placement, .decoded_bytes]]' \
			'[["sm_75","none","loose",2984],["sm_90a","zstd","loose",3704]]'
	done
}

@test "--deep does not count the cubins of a container again" {
	assemble elf x.so .rodata="$FIXTURES/plain.fatbin"
	expect 0 list --deep --json x.so
	assert_json "$LISTED" "sm_75 compute_86 sm_86"
}

@test "--deep finds a cubin whose section table comes first, as in CUPTI" {
	"$PYTHON" -S - "$FIXTURES/scale.sm_35.cubin" >first.cubin <<-'END'
		import struct, sys
		cubin = bytearray(open(sys.argv[1], "rb").read())
		(table_at,), (count,) = struct.unpack_from("<Q", cubin, 40), struct.unpack_from("<H", cubin, 60)
		table = cubin[table_at:table_at + 64 * count]
		for row in range(64, len(table), 64):
		    struct.pack_into("<Q", table, row + 24, struct.unpack_from("<Q", table, row + 24)[0] + len(table))
		struct.pack_into("<QQ", cubin, 32, 0, 64)
		struct.pack_into("<H", cubin, 56, 0)
		sys.stdout.buffer.write(cubin[:64] + table + cubin[64:table_at])
	END
	cat first.cubin "$FIXTURES/scale.sm_75.cubin" >both
	assemble elf x.so .rodata=both
	expect 0 extract --deep -o out x.so
	cmp out/x.so.1.sm_35.cubin first.cubin
	cmp out/x.so.2.sm_75.cubin "$FIXTURES/scale.sm_75.cubin"
}
