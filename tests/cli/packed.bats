#!/usr/bin/env bats
# Bytes in the package: size, size --drop, and diff.
# shellcheck disable=SC2154

load helpers

heavy() {
	"$PYTHON" -S "$ROOT/tests/tools/heavy.py" "$@"
}

# usage: wheel NAME TARGET... Forty containers, where sm_80 is noise and compute_80 is text. An
# entry recurs only beyond deflate's window.
wheel() {
	local name=$1 seed containers=()
	shift
	for seed in {1..10}; do
		[ -f "sm_80.$seed" ] || heavy noise 4 "$seed" >"sm_80.$seed"
		[ -f "compute_80.$seed" ] || heavy ptx 12 "$seed" >"compute_80.$seed"
		containers+=("$(for target; do printf '%s,file=%s.%s ' "$target" "$target" "$seed"; done)")
	done
	assemble fatbin code "${containers[@]}" "${containers[@]}" "${containers[@]}" "${containers[@]}"
	assemble elf demo/libdemo.so .nv_fatbin=code
	heavy noise 20 0 >demo/weights
	zip -qr "$name" demo
}

size_of() {
	wc -c <"$1"
}

# usage: assert_near GOT WANTED PERCENT
assert_near() {
	(($1 * 100 >= $2 * (100 - $3) && $1 * 100 <= $2 * (100 + $3))) ||
		complain "$1 is not within $3% of $2"
}

@test "the rows add up to the package, whatever it is and however they are grouped" {
	mkdir build
	cp "$FIXTURES"/{libdemo.so,liblinked.so,concat.fatbin,libscale.a,scale.ptx,cpu-only.so} build
	zip -qr a.whl build
	tar -czf a.tar.gz build
	tar --zstd -cf pkg-a.tar.zst build
	zip -q0 a.conda pkg-a.tar.zst
	xz -c build/libdemo.so >a.so.xz
	for package in a.whl a.tar.gz a.conda a.so.xz; do
		for grouping in target file kernel section; do
			expect 0 size --json --by "$grouping" --top 2 "$package"
			assert_json '[.packed_bytes, ([.rows[].packed_bytes] | add)] | unique' \
				"[$(size_of "$package")]"
		done
	done
	expect 0 size --json a.whl a.conda
	assert_json .packed_bytes "$(cat a.whl a.conda | wc -c)"
	expect 0 size --json - < <(cat a.whl)
	assert_json .packed_bytes "$(size_of a.whl)"
}

@test "what is not all in a package has no packed bytes" {
	zip -qj a.whl "$FIXTURES/libdemo.so"
	for paths in "$FIXTURES/libdemo.so" "$FIXTURES/libscale.a" "a.whl $FIXTURES/libdemo.so"; do
		# shellcheck disable=SC2086
		expect 0 size --json --drop sm_75 $paths
		assert_json '[.packed_bytes, .drop.packed_bytes, .rows[].packed_bytes] | unique' '[null]'
	done
	expect 0 size "$FIXTURES/libdemo.so"
	assert_lacks "$output" PACKED
}

@test "a target is ranked by what it costs in the package, and --drop is within a tenth of a repack" {
	wheel both.whl sm_80 compute_80
	wheel cubins.whl sm_80
	wheel ptx.whl compute_80
	expect 0 size --json --no-advice both.whl
	assert_json '.rows[0] | [.name, .stored_bytes]' "[\"sm_80\",$((40 * 4096))]"
	assert_json '.rows[1].stored_bytes > .rows[0].stored_bytes' true
	assert_near "$(jq '.rows[] | select(.name | test("rest")).packed_bytes' <<<"$output")" 20480 10
	for pair in sm_80:ptx compute_80:cubins; do
		# Noise is no cubin, so the exit status is 2.
		saving=$(fatscope size --json --drop "${pair%:*}" both.whl | jq .drop.packed_bytes)
		assert_near "$saving" $(($(size_of both.whl) - $(size_of "${pair#*:}.whl"))) 10
	done
}

@test "the text says which figures are estimates" {
	zip -qj a.whl "$FIXTURES/libdemo.so"
	expect 0 size --drop sm_35 a.whl
	assert_line '^ +PACKED +SHARE +STORED +DECODED +TARGET$'
	assert_line 'total is exact, its rows are estimates'
	assert_line '^Dropping sm_35 would save about .* of the package'
	assert_line '^  Unpacked: +4\.2[0-9] KiB less'
	assert_lacks "$output" rough
	tar -C "$FIXTURES" --zstd -cf a.tar.zst libdemo.so
	expect 0 size a.tar.zst
	assert_line 'rough: like code shares bytes'
}

@test "the figures depend neither on the threads nor on a snapshot" {
	mkdir build
	for name in a b c d e f; do
		cp "$FIXTURES/libdemo.so" "build/lib$name.so"
		heavy noise 900 1 >"build/lib$name.txt"
	done
	zip -qr a.whl build
	expect 0 snapshot --kernels -o saved a.whl
	wanted=$(fatscope size --json --by template -j1 a.whl)
	assert_equal "$(fatscope size --json --by template -j4 a.whl)" "$wanted"
	assert_equal "$(fatscope size --json --by template saved)" "$wanted"
	gzip saved
	assert_equal "$(fatscope size --json --by template saved.gz)" "$wanted"
}

@test "a snapshot of version 1 says what it lacks" {
	saved=$ROOT/tests/released/0.1.0/snapshots
	expect 0 size --json "$saved/wheel.snapshot"
	assert_json .packed_bytes null
	assert_contains "$stderr" "version 1 does not record a package's size"
	expect 0 size --by section "$saved/kernels.snapshot"
	assert_line 'cubins whose sections were not saved'
	assert_contains "$stderr" 'version 1 does not record the sections'
	expect 4 diff --fail-on size=1G "$saved/wheel.snapshot" "$saved/wheel.snapshot"
}

@test "diff shows the package's size, and holds it under a limit" {
	zip -qj old.whl "$FIXTURES/libdemo.so"
	zip -qj new.whl "$FIXTURES"/{libdemo.so,liblinked.so}
	size=$(size_of new.whl)
	expect 0 diff --fail-on "size=$size" old.whl new.whl
	assert_line '^  Package +[0-9.]+ KiB +[0-9.]+ KiB +\+[0-9.]+ KiB$'
	expect 1 diff --json --fail-on "size=$((size - 1))" old.whl new.whl
	assert_json '[.builds[].packed_bytes]' "[$(size_of old.whl),$size]"
	assert_json '.violations[0] | test("^size: B takes .* 1 B over the limit")' true
	expect 0 diff --fail-on size=100M old.whl new.whl
	expect 2 diff --fail-on size=big old.whl new.whl
	expect 2 diff --fail-on size old.whl new.whl
}

@test "a lone file has a size to limit, and a folder has none" {
	mkdir folder
	cp "$FIXTURES/libdemo.so" folder
	expect 1 diff --fail-on size=20K folder folder/libdemo.so
	expect 0 diff --fail-on size=21K folder folder/libdemo.so
	expect 4 diff --fail-on size=1G folder folder
	assert_contains "$stderr" 'cannot tell the size'
	mkdir static
	cp "$FIXTURES/libscale.a" static
	zip -qj static/small.zip "$FIXTURES/cpu-only.dll"
	expect 4 diff --fail-on size=2K static static
}

@test "the limit counts all of a folder of packages, a lone static library, and the lower of two limits" {
	mkdir dist && zip -qj dist/a.whl "$FIXTURES/libdemo.so" && cp dist/a.whl old.whl
	expect 0 diff --fail-on size=1M old.whl dist
	expect 1 diff --fail-on size=1K --fail-on size=1M old.whl dist
	truncate -s 2M dist/weights.bin
	expect 1 diff --fail-on size=1M old.whl dist
	expect 0 diff --fail-on size=1M "$FIXTURES/libscale.a" "$FIXTURES/libscale.a"
	expect 1 diff --fail-on size=1K "$FIXTURES/libscale.a" "$FIXTURES/libscale.a"
}

@test "a package counts once for all its members, and a 7z has no packed bytes" {
	zip -qj a.whl "$FIXTURES"/{libdemo,libscale}.so
	expect 0 size --json a.whl:libdemo.so a.whl:libscale.so
	assert_json .packed_bytes "$(size_of a.whl)"
	bsdtar --format 7zip -cf a.7z -C "$FIXTURES" libdemo.so
	expect 0 size --json --drop sm_35 a.7z
	assert_json '[.packed_bytes, .drop.packed_bytes]' '[null,null]'
	expect 1 diff --fail-on size=1K a.7z a.7z
}
