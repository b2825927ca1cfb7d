#!/usr/bin/env bats
# shellcheck disable=SC2154

load helpers

setup() {
	common_setup
	mkdir build
	cp "$FIXTURES"/{libdemo.so,liblinked.so,concat.fatbin,lto.fatbin,libscale.a} build
	cp "$FIXTURES/scale.dll" 'build/odd name é%.dll'
}

# A sentence may shorten a path that is on disk.
facts() {
	fatscope "$@" --json 2>/dev/null | jq 'del(.causes[]?.message)'
}

# usage: same_answers SNAPSHOT. It must stand in for the folder in every way.
same_answers() {
	local command
	for command in summary list kernels 'size --by kernel' 'size --drop sm_75' \
		'verify --arch sm_86' 'check --gpu 9.0 --gpu 3.5 --driver 470' 'check --gpu 7.5'; do
		# shellcheck disable=SC2086
		assert_equal "$(facts $command "$1")" "$(facts $command build)"
	done
	expect 0 diff --kernels "$1" build
}

@test "a snapshot gives the answers of the build" {
	expect 0 snapshot --kernels -o saved build
	same_answers saved
}

@test "the version 1 file opens for good" {
	assert_equal "$(head -1 "$FIXTURES/version-1.snapshot")" 'fatscope-snapshot 1'
	expect 0 summary --json "$FIXTURES/version-1.snapshot"
	assert_json '[.total.containers, .total.relocatable_containers, (.files | length)]' '[10,3,7]'
	expect 0 kernels --json --arch sm_35 --kernel sum "$FIXTURES/version-1.snapshot"
	assert_json '[.files[].kernels[] | .demangled]' '["demo::sum(float const*, float*)"]'
	# Its hashes still mean what they meant.
	expect 0 diff --kernels --deep "$FIXTURES/version-1.snapshot" build
}

@test "an optional library that was named keeps its say" {
	assemble fatbin newer sm_90
	assemble elf libcusparseLt.so.0 .nv_fatbin=newer
	fatscope snapshot -o saved build/libdemo.so libcusparseLt.so.0
	expect 1 check --gpu 7.5 saved
	expect 1 verify --arch sm_75 saved
}

@test "--deep needs a snapshot that was saved with it" {
	fatscope snapshot -o shallow "$FIXTURES/loose.so" build/libdemo.so
	expect 2 check --deep --strict --gpu 8.6 shallow
	assert_contains "$stderr" 'saved without --deep'
	fatscope snapshot --deep -o deep "$FIXTURES/loose.so" build/libdemo.so
	expect 1 check --deep --strict --gpu 8.6 deep
}

@test "the bytes do not depend on threads or on the run" {
	fatscope snapshot --kernels -j 1 -o one build
	fatscope snapshot --kernels -j 4 -o - build >four
	cmp one four
	fatscope snapshot --kernels -o again one
	cmp one again
}

@test "CRLF, a BOM, trailing blanks and compression do no harm" {
	fatscope snapshot --kernels -o saved build
	{
		printf '\xef\xbb\xbf'
		sed 's/$/ \r/' saved
		printf '\r\n'
	} | gzip >edited.gz
	same_answers edited.gz
}

@test "a newer version is refused clearly" {
	fatscope snapshot -o - build | sed '1s/[0-9]*$/99/' >newer
	expect 2 summary newer
	assert_contains "$stderr" 'version 99, which is newer than this fatscope'
}

@test "an edited or cut snapshot gives nothing" {
	fatscope snapshot -o saved build
	sed 's/^entry 2 35 /entry 2 37 /' saved >edited
	expect 2 verify --arch sm_37 edited
	assert_contains "$stderr" checksum
	assert_equal "$output" ''
	head -n -1 saved >cut.snapshot
	expect 2 summary cut.snapshot
	assert_contains "$stderr" 'cut short'
}

@test "what a snapshot lacks is said, not assumed" {
	fatscope snapshot -o saved build
	expect 2 diff --kernels saved build
	assert_contains "$stderr" 'without --kernels'
	expect 2 extract -o out saved
	assert_contains "$stderr" 'a snapshot holds no code'
}

@test "it replaces a snapshot, but nothing else without --force" {
	expect 0 snapshot -o saved build
	expect 0 snapshot -o saved build/libdemo.so
	expect 2 snapshot -o build/libdemo.so saved
	cmp build/libdemo.so "$FIXTURES/libdemo.so"
	expect 0 snapshot --force -o build/libdemo.so saved
	cmp build/libdemo.so saved
}

@test "damaged input leaves the old snapshot alone" {
	fatscope snapshot -o saved build
	cp saved before
	head -c 9000 "$FIXTURES/libdemo.so" >build/cut.so
	expect 2 snapshot -o saved build
	cmp saved before
	assert_equal "$(ls -A)" $'before\nbuild\nsaved'
}

@test "a snapshot in a folder is not counted with the build" {
	fatscope summary --json build >before
	fatscope snapshot -o build/saved build
	fatscope summary --json build | cmp - before
}
