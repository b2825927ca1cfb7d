# Members that are long enough to be unpacked on a second thread, and read again from bookmarks.
load helpers

# Over 10 MiB of containers that lack sm_80. Some have no kernel, which only decoding can tell.
setup() {
	common_setup
	head -c 150000 /dev/zero | tr '\0' x | cat "$FIXTURES/empty.sm_75.cubin" - >padded.cubin
	assemble fatbin three '12* sm_75 sm_70,zstd' 'sm_75,lz4 compute_90' \
		'sm_75,file=padded.cubin sm_70,file=padded.cubin' 'sm_75,empty'
	for _ in $(seq 30); do cat three "$FIXTURES/large-zstd.fatbin"; done >code
	assemble elf lib.so .nv_fatbin=code
	zip -q -1 x.whl lib.so
}

answer() {
	fatscope "$@" --json | jq 'del(.causes) | del(.. | objects | .name, .path, .distribution, .cure)'
}

@test "a package gives the file's answer, with any number of threads" {
	tar -czf x.tgz lib.so && tar --zstd -cf x.tar.zst lib.so
	for question in 'list' 'verify --arch sm_80' 'check --gpu 8.0 --gpu 7.0'; do
		read -ra words <<<"$question"
		answer "${words[@]}" lib.so >wanted
		for package in x.whl x.tgz x.tar.zst; do
			answer "${words[@]}" -j1 $package | diff wanted -
			answer "${words[@]}" -j3 $package | diff wanted -
		done
	done
}

@test "check, verify and diff make no copy of a wheel's code" {
	export TMPDIR=$PWD/missing
	expect 2 kernels x.whl
	assert_contains "$stderr" TMPDIR
	expect 1 check --gpu 8.0 x.whl
	expect 1 verify --arch sm_80 x.whl
	expect 0 diff x.whl lib.so
}

@test "damage far into a member is found on either thread" {
	gzip -1 <lib.so >x.gz
	for package in x.whl x.gz; do
		size=$(wc -c <$package)
		head -c $((size * 3 / 4)) $package >"cut-$package"
		cp $package "changed-$package" && poke "changed-$package" $((size * 3 / 4)) junk
		for name in {cut,changed}-"$package"; do
			expect 2 list -j1 "$name"
			# shellcheck disable=SC2154
			alone=$output$stderr
			expect 2 list -j3 "$name"
			assert_equal "$output$stderr" "$alone"
		done
	done
}

@test "a gzip header may come in parts, and members may follow each other" {
	name=$(printf 'n%.0s' $(seq 200))
	head -c 5000 "$FIXTURES/libdemo.so" >"$name" && gzip <"$name" >first.gz
	tail -c +5001 "$FIXTURES/libdemo.so" >"$name" && gzip -c "$name" >second.gz
	# The reader's window ends 100 bytes into the second header.
	head -c $((131072 - 100 - $(wc -c <first.gz))) /dev/zero | cat first.gz - second.gz >x.gz
	expect 0 --json x.gz
	assert_json "$TARGETS" "$(fatscope --json "$FIXTURES/libdemo.so" | jq -r "$TARGETS")"
}

@test "a .conda keeps glimpses of its code, and is unpacked again if a question needs more" {
	head -c 6000000 /dev/urandom | cat "$FIXTURES/scale.sm_75.cubin" - >large.cubin
	assemble fatbin k.fatbin 'sm_75 sm_80,file=large.cubin' 'sm_80,file=large.cubin sm_86'
	tar --zstd -cf pkg-k-1-0.tar.zst k.fatbin && zip -q0 k-1-0.conda pkg-k-1-0.tar.zst
	for gpu in 7.5 8.0; do
		run fatscope check --json --kernels --gpu $gpu k.fatbin
		local wanted=$output
		run fatscope check --json --kernels --gpu $gpu k-1-0.conda
		assert_json '[.complete, .verdict, .results[0].missing_kernels] | tostring' \
			"$(jq -c '[true, .verdict, .results[0].missing_kernels]' <<<"$wanted")"
	done
	assemble fatbin k.fatbin 'sm_75 sm_80,file=large.cubin sm_80' 'sm_75 sm_80,file=large.cubin'
	tar --zstd -cf pkg-k-1-0.tar.zst k.fatbin && zip -q0 k-1-0.conda pkg-k-1-0.tar.zst
	TMPDIR=/absent expect 0 check --gpu 7.5 k-1-0.conda
}

@test "an entry over the limit is passed over, and those after it are read" {
	head -c 30000000 /dev/zero | cat "$FIXTURES/scale.sm_75.cubin" - >large.cubin
	assemble fatbin k.fatbin 'sm_80,file=large.cubin sm_75' && tar -cf k.tar large.cubin
	expect 2 kernels --json --max-entry-size 1M - <k.fatbin
	assert_json '[.files[0].kernels[].target] | join(" ")' sm_75
	TMPDIR=/absent expect 2 list --max-entry-size 1M k.tar
	assert_contains "$stderr" 'over the limit'
}
