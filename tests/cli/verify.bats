# The spellings of LIST are in tests/unit/arch_list_test.c.
load helpers

RESULTS='[.results[] | "\(.target) \(.status) \(.containers)"] | join(", ")'

@test "targets that are in every container pass" {
	expect 0 verify --arch sm_35 "$FIXTURES/libdemo.so"
	transcribe
	expect 0 verify --json --arch '3.5;7.5+PTX' "$FIXTURES/libdemo.so"
	assert_json .ok true
	assert_json "$RESULTS" "sm_35 present 4, sm_75 present 4, compute_75 present 4"
}

@test "a missing target fails, with what is there instead" {
	expect 1 verify --arch sm_35 "$FIXTURES/situations/no-sm_35.fatbin"
	transcribe
	expect 1 verify --json --arch sm_35,sm_75 "$FIXTURES/libdemo-next.so"
	assert_json .ok false
	assert_json "$RESULTS" "sm_35 missing 0, sm_75 present 4"
}

@test "neither PTX, a suffix nor a neighbour stands in for a target" {
	assemble fatbin x 'sm_80 sm_90a sm_100f compute_75'
	for target in sm_75 sm_86 sm_90 sm_100 sm_100a compute_80; do
		expect 1 verify --arch "$target" x
	done
	expect 0 verify --arch '8.0 9.0a 10.0f compute_75' x
}

@test "a target in only some containers fails, unless --any" {
	partial=$FIXTURES/situations/partial-sm_75.fatbin
	expect 1 verify --arch sm_75 "$partial"
	transcribe
	assert_lacks "$(grep Others: <<<"$output")" sm_75
	expect 0 verify --any --json --arch sm_75 "$partial"
	assert_json "$RESULTS" "sm_75 partial 1"
	expect 1 verify --any --arch sm_75,sm_86 "$partial"
}

@test "a container with no kernel need not have the target" {
	for other in sm_80,empty sm_80,empty,lz4 compute_80,empty,zstd; do
		assemble fatbin x 'sm_75 sm_80' "$other"
		expect 0 verify --arch sm_75 x
	done
	assemble fatbin x 'sm_75 sm_80' compute_80
	expect 1 verify --arch sm_75 x
}

@test "a target that only a container with no kernel has does not pass" {
	assemble fatbin x 'sm_75,empty sm_80,empty' sm_80
	expect 1 verify --arch sm_75 x
}

@test "a container that cannot be looked into is taken to hold a kernel" {
	assemble fatbin x 'sm_75 sm_80' sm_80,empty,flags=0x10000
	expect 1 verify --arch sm_75 x
}

@test "a container with only a and f images is specialised, unless --strict" {
	assemble fatbin x '2* sm_80 sm_90' 'sm_90a sm_100f'
	expect 0 verify --arch sm_80 x
	expect 1 verify --strict --arch sm_80 x
}

@test "--exact also fails on targets that were not asked for" {
	expect 0 verify --exact --arch '7.5 8.6+PTX' "$FIXTURES/lz4.fatbin"
	transcribe
	expect 1 verify --exact --arch '7.5 8.6' "$FIXTURES/lz4.fatbin"
	transcribe
	expect 1 verify --exact --json --arch '8.6 9.0' "$FIXTURES/lz4.fatbin"
	assert_json '.files[0].unexpected' '["sm_75","compute_86"]'
}

@test "each spelling keeps its own meaning" {
	library=$FIXTURES/libdemo.so
	expect 0 verify --arch 8.6 "$library"
	expect 1 verify --arch 86 "$library"
	expect 0 verify --arch '86-real;75' "$library"
	expect 0 verify --arch Turing "$library"
	expect 0 verify --arch "[‘SM_35’, “compute_75”]" "$library"
	expect 0 verify --arch '-gencode arch=compute_75,code=[sm_75,compute_75]' "$library"
	expect 0 verify --kind cubin --arch 86 "$library"
	expect 1 verify --kind ptx --arch sm_86 "$library"
	expect 0 verify --kind ptx --arch sm_75 "$library"
}

@test "--kind takes the words that the other commands take" {
	expect 0 verify --kind PTX --arch sm_75 "$FIXTURES/libdemo.so"
	expect 0 verify --kind elf --arch 86 "$FIXTURES/libdemo.so"
}

@test "all-major means what it meant to the toolkit that built the file" {
	expect 1 verify --json --arch all-major "$FIXTURES/plain.fatbin"
	assert_json '[.results[].target] | join(" ")' "sm_75 sm_80 sm_90 sm_100 sm_110 sm_120 compute_120"
}

@test "a list that makes no sense is refused" {
	expect 2 verify "$FIXTURES/libdemo.so"
	transcribe
	expect 2 verify --arch ' ; ' "$FIXTURES/libdemo.so"
	transcribe
	expect 2 verify --arch 'sm_75 gfx90a' "$FIXTURES/libdemo.so"
	transcribe
}

@test "every library of a wheel must have the target, and the one without it is named" {
	zip -qj x.whl "$FIXTURES"/{libdemo,libdemo-next,cpu-only}.so
	expect 0 verify --arch sm_86 x.whl
	expect 1 verify --arch sm_35 x.whl
	transcribe
	assert_lacks "$output" x.whl:libdemo.so
	expect 0 verify --any --arch sm_35 - < <(cat x.whl)
}

@test "a library with no kernel has no say beside one that has, but has it alone" {
	mkdir lib && cp "$FIXTURES/libdemo.so" "$FIXTURES/empty.sm_75.cubin" lib
	expect 0 verify --arch sm_35 lib
	expect 1 verify --arch sm_35 lib/empty.sm_75.cubin
}

@test "the PTX of a device link's inputs counts for the linked container" {
	expect 0 verify --arch 8.6+PTX "$FIXTURES/liblinked.so"
	expect 1 verify --arch 7.5+PTX "$FIXTURES/liblinked.so"
	expect 0 verify --arch compute_86 "$FIXTURES/rdc.o"
}

@test "an unknown kind may hide the target, so the answer is 'cannot tell'" {
	assemble fatbin x 'sm_75 sm_80,kind=0x4000'
	expect 4 verify --arch sm_80 x
	transcribe
	expect 0 verify --arch sm_75 x
	expect 4 verify --exact --arch sm_75 x
}

@test "input that was not wholly read never gives a yes" {
	head -c 12000 "$FIXTURES/libdemo.so" >cut.so
	for other in cut.so absent.so; do
		expect 2 verify --arch sm_35 "$FIXTURES/libdemo.so" "$other"
		assert_lacks "$output" Yes
		expect 2 verify --json --any --arch sm_35 "$FIXTURES/libdemo.so" "$other"
		assert_json '[.ok, .complete]' '[false,false]'
	done
}

@test "a path with no device code is named, even when another path passes" {
	expect 0 verify --arch sm_35 "$FIXTURES/libdemo.so" "$FIXTURES/cpu-only.so"
	transcribe
}

@test "a bare number that fails for its PTX is explained" {
	expect 1 verify --arch 35 "$FIXTURES/libdemo.so"
	transcribe
}

@test "a name that PyTorch reads in two ways says which was used" {
	assemble fatbin x 'sm_90 compute_90'
	expect 0 verify --arch Hopper+PTX x
	assert_equal "$stderr" ''
	expect 0 verify --arch Hopper x
	transcribe
	expect 1 verify --arch 'Ada Hopper+PTX' x
	transcribe
}

@test "a missing target names the one that differs from it by a suffix" {
	assemble fatbin x 'sm_90a sm_100'
	expect 1 verify --arch '9.0 10.0f 12.0' x
	transcribe
}

@test "a target that one file lacks and another has in part is named once, with a next step" {
	assemble fatbin lacks.fatbin sm_80
	expect 1 verify --arch sm_75,sm_90 lacks.fatbin "$FIXTURES/situations/partial-sm_75.fatbin"
	transcribe
	expect 1 verify --arch sm_75 lacks.fatbin
	assert_lacks "$output" Next:
}

@test "unless all pass, each path gets its own answer" {
	assemble fatbin has.fatbin sm_75 sm_75
	assemble fatbin lacks.fatbin sm_80
	head -c $(($(wc -c <has.fatbin) - 10)) has.fatbin >cut.fatbin
	expect 1 verify --arch sm_75 has.fatbin lacks.fatbin
	transcribe
	expect 2 verify --arch sm_75 cut.fatbin has.fatbin
	transcribe
}
