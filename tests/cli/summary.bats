load helpers

@test "the summary of a library, in full" {
	cp "$FIXTURES/libdemo.so" .
	expect 0 libdemo.so
	transcribe
	assert_equal "$stderr" ""
	default=$output
	expect 0 summary libdemo.so
	assert_equal "$output" "$default"
}

@test "JSON has the same counts, in bytes" {
	expect 0 --json "$FIXTURES/libdemo.so"
	assert_json '[.schema, .complete, .files[0].complete, .files[0].problems]' '[1,true,true,[]]'
	assert_json '.files[0] | [.format, .cpu, .containers, .compression, .ptx_isa]' \
		'["ELF","x86-64",4,["lz4"],"7.8"]'
	assert_json '.files[0].targets[3] | [.target, .kind, .containers, .stored_bytes, .decoded_bytes]' \
		'["sm_90a","cubin",1,1200,3648]'
	assert_json '.files[0] | .stored_bytes == ([.targets[].stored_bytes] | add)' true
}

@test "targets sort by number, cubins first, and numbers that do not exist yet are shown" {
	assemble fatbin x 'compute_100 sm_120 sm_90a sm_250f compute_75 sm_100f sm_100a sm_100 sm_90 sm_30'
	expect 0 --json x
	assert_json "$TARGETS" "sm_30 sm_90 sm_90a sm_100 sm_100a sm_100f sm_120 sm_250f compute_75 compute_100"
}

@test "one container of 456 is plain to see, and so is one that lacks a target" {
	assemble fatbin x '454* compute_80 compute_86' 'compute_80 compute_86 compute_89' compute_80
	expect 0 x
	assert_line '^  compute_80 +PTX +456 +all '
	assert_line '^  compute_86 +PTX +455 +some '
	assert_line '^  compute_89 +PTX +1 +some '
}

@test "a target that a container repeats counts once for coverage" {
	assemble fatbin x 'sm_75 sm_75' sm_80
	expect 0 --json x
	assert_json '.files[0].targets[0] | [.containers, .entries]' '[1,2]'
}

@test "mixed codecs and PTX versions are all named" {
	assemble fatbin x 'sm_75,lz4 sm_80,zstd compute_80,isa=7.0' 'compute_90,isa=8.10'
	expect 0 x
	assert_line '\(zstd, LZ4, uncompressed\), PTX ISA 7\.0 to 8\.10$'
}

@test "several files get a total" {
	expect 0 "$FIXTURES/libdemo.so" "$FIXTURES/libdemo-next.so"
	output=${output#*Total}
	assert_line '^  2 files, 8 containers'
	assert_line '^  sm_35 +cubin +4 +some '
	assert_line '^  sm_75 +cubin +8 +all '
}

@test "relocatable containers are counted apart, unless there are no others" {
	expect 0 --json "$FIXTURES/liblinked.so" "$FIXTURES/rdc.o"
	assert_json '[.files[] | [.containers, .relocatable_containers]]' '[[1,2],[1,1]]'
	assert_json "$TARGETS" "sm_75 sm_86 compute_86"
	assert_json '.files[0].targets[2] | [.containers, .relinked_containers, .entries]' '[1,1,0]'
	expect 0 "$FIXTURES/liblinked.so" "$FIXTURES/rdc.o"
	assert_line "Not included: 2 relocatable containers"
	assert_line "All relocatable"
}

@test "containers in other data sections are included, and said to be" {
	expect 0 "$FIXTURES/rodata.so"
	assert_line '^  sm_75 +cubin +2 +all '
	assert_line "Included: 1 container in data sections"
}

@test "--arch keeps some rows, and their coverage of the whole file" {
	expect 0 --arch sm_90a "$FIXTURES/libdemo.so"
	assert_line '^  sm_90a +cubin +1 +some '
	assert_lacks "$output" sm_75
}

@test "--format markdown gives a table" {
	expect 0 --format markdown "$FIXTURES/libdemo.so"
	assert_line '^\| *sm\\?_90a *\| *cubin *\| *1 *\| *some *\|'
}

@test "with no device code, every command exits 3 and says why" {
	echo 'just text' >notes.txt
	: >empty
	assemble elf caller.so --needed libcudart.so.12
	for case in "$FIXTURES/cpu-only.so=CPU-only" "$FIXTURES/cpu-only.dll=CPU-only" \
		"$FIXTURES/rocm.so=ROCm" "caller.so=calls CUDA libraries" \
		"notes.txt=nothing in it is a binary" "empty=nothing in it is a binary"; do
		expect 3 "${case%=*}"
		assert_equal "$output" ""
		assert_contains "$stderr" "${case%=*}: no CUDA device code"
		assert_contains "$stderr" "${case##*=}"
	done
	expect 3 list notes.txt
	expect 3 verify --arch sm_75 notes.txt
	expect 3 extract -o out notes.txt
	[ ! -e out ]
	expect 3 --json notes.txt
	assert_json .files '[]'
}

@test "a CPU-only or ROCm wheel is called that" {
	zip -qj cpu.whl "$FIXTURES/cpu-only.so"
	zip -qj rocm.whl "$FIXTURES/cpu-only.so" "$FIXTURES/rocm.so"
	expect 3 cpu.whl rocm.whl
	assert_contains "$stderr" "cpu.whl: no CUDA device code: this looks like a CPU-only build"
	assert_contains "$stderr" "rocm.whl: no CUDA device code: this is a ROCm build"
}

@test "one path without device code is noted, and does not fail the others" {
	expect 0 "$FIXTURES/cpu-only.so" "$FIXTURES/libdemo.so"
	assert_contains "$stderr" "cpu-only.so: no CUDA device code"
}

@test "beside containers in data sections, a target that fills .nv_fatbin says so" {
	assemble fatbin own '2* sm_75 sm_90' sm_90
	assemble fatbin stray sm_100
	assemble elf mixed.so .nv_fatbin=own .rodata=stray
	expect 0 summary mixed.so
	assert_line '^  sm_90 +cubin +3 +all main '
	assert_line "'all main' means that every container in .nv_fatbin"
	assert_line '^  sm_75 +cubin +2 +some .*B$'
}

@test "ten like files share a table; one that differs does not, and -v and JSON have each" {
	mkdir d
	assemble fatbin d/odd 'sm_75 sm_86'
	assemble fatbin d/k0 sm_75
	for i in 1 2 3 4 5 6 7 8; do cp d/k0 d/k$i; done
	expect 0 d
	assert_lacks "$output" 'files like'
	cp d/k0 d/k9
	expect 0 d
	assert_line '^10 files like d/k0 '
	assert_line '^  sm_75 +cubin +10 +all'
	assert_line '^d/odd$'
	assert_line '^  11 files, 11 containers'
	assert_lacks "$output" d/k9
	expect 0 -v d
	assert_line '^d/k9$'
	expect 0 --json d
	assert_json '.files | length' 11
}

@test "a file with a gap is not folded in with complete ones" {
	mkdir d
	assemble fatbin d/gap 'sm_75 sm_86' sm_75
	assemble fatbin d/k0 'sm_75 sm_86'
	for i in 1 2 3 4 5 6 7 8 9; do cp d/k0 d/k$i; done
	expect 0 d
	assert_line '^10 files like d/k0 '
	assert_line '^  sm_86 +cubin +1 +some'
}

@test "the container without code that nvcc adds to a link lowers no target's coverage" {
	assemble fatbin x sm_75,empty 'sm_75 compute_75'
	expect 0 summary x
	assert_line '^  compute_75 +PTX +1 +all '
	expect 0 summary --json x
	assert_json '[.total.containers, .total.targets[-1].containers]' '[2,1]'
}
