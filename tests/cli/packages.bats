# Packages, read without unpacking.
load helpers

setup() {
	common_setup
	mkdir -p pkg/lib
	cp "$FIXTURES/libdemo.so" "$FIXTURES/cpu-only.so" "$FIXTURES/scale.dll" pkg/lib
	echo 'import os' >pkg/__init__.py
	FILES=(pkg/__init__.py pkg/lib/cpu-only.so pkg/lib/libdemo.so pkg/lib/scale.dll)
}

# usage: holds_the_tree PACKAGE [INNER:]. From disk and from a pipe, as if it were unpacked.
holds_the_tree() {
	local unpacked packed
	unpacked=$(fatscope list --json pkg)
	packed=$(fatscope list --json "$1")
	assert_equal "${packed//"$1:${2:-}"/}" "$unpacked"
	packed=$(fatscope list --json - < <(cat "$1"))
	assert_equal "${packed//"<stdin>:${2:-}"/}" "$unpacked"
	assert_contains "$unpacked" sm_90a

	expect 0 extract -o out --arch sm_75 "$1:${2:-}pkg/lib/scale.dll"
	cmp out/scale.dll.1.sm_75.cubin "$FIXTURES/scale.sm_75.cubin"
	rm -r out
}

make_conda() {
	tar -c "${FILES[@]}" | zstd -qo pkg-demo-1.0-0.tar.zst
	tar -c pkg/__init__.py | zstd -qo info-demo-1.0-0.tar.zst
	echo '{"conda_pkg_format_version": 2}' >metadata.json
	zip -q0 "$1" metadata.json pkg-demo-1.0-0.tar.zst info-demo-1.0-0.tar.zst
}

@test "a wheel, deflated or stored" {
	zip -q x.whl "${FILES[@]}"
	holds_the_tree x.whl
	zip -q0 stored.zip "${FILES[@]}"
	holds_the_tree stored.zip
}

@test "ZIP64" {
	zip -q -fz x.whl "${FILES[@]}"
	grep -qa $'PK\x06\x06' x.whl
	holds_the_tree x.whl
}

@test "a zip that was written to a pipe, with sizes after the data" {
	zip -q - "${FILES[@]}" | cat >x.whl
	holds_the_tree x.whl
}

@test "tar: plain, gzip, bzip2, xz and zstd" {
	for compressor in cat gzip bzip2 xz zstd; do
		tar -c "${FILES[@]}" | "$compressor" >"x-$compressor"
		holds_the_tree "x-$compressor"
	done
}

@test "a tar that was compressed in pieces, as pigz and pbzip2 do" {
	tar -cf x.tar "${FILES[@]}"
	for compressor in gzip bzip2 xz zstd; do
		{ head -c 9000 x.tar | "$compressor" && tail -c +9001 x.tar | "$compressor"; } >x
		holds_the_tree x
	done
}

@test ".conda, whose inner archive adds nothing to the names" {
	make_conda x.conda
	holds_the_tree x.conda
}

@test ".deb" {
	echo 2.0 >debian-binary
	tar -czf control.tar.gz pkg/__init__.py
	tar -cJf data.tar.xz "${FILES[@]}"
	ar qc x.deb debian-binary control.tar.gz data.tar.xz
	holds_the_tree x.deb
}

@test "packages nested in each other" {
	make_conda x.conda
	zip -q x.whl x.conda
	tar -cjf x.tar.bz2 x.whl
	ar qc x.a x.tar.bz2
	holds_the_tree x.a x.tar.bz2:x.whl:x.conda:
}

@test "a static library inside a wheel" {
	zip -qj x.whl "$FIXTURES/libscale.a"
	expect 0 --json x.whl
	assert_json "$PATHS" "x.whl:libscale.a:scale.o x.whl:libscale.a:caller.o"
}

@test "a Windows conda package whose name lacks its last letter" {
	expect 0 --json "$FIXTURES/situations/windows-sm_30.tar.bz"
	assert_json "$TARGETS" sm_30
}

@test "PACKAGE:MEMBER takes a file or a folder, but not the start of a name" {
	zip -q x.whl "${FILES[@]}"
	expect 0 --json x.whl:pkg/lib/libdemo.so
	assert_json "$PATHS" x.whl:pkg/lib/libdemo.so
	expect 0 --json x.whl:pkg/lib
	assert_json "$PATHS" "x.whl:pkg/lib/libdemo.so x.whl:pkg/lib/scale.dll"
	expect 3 x.whl:pkg/lib/cpu-only.so
	expect 2 x.whl:pkg/lib/libdemo
	assert_contains "$stderr" "x.whl:pkg/lib/libdemo: "
	assert_contains "$stderr" "no such member"
}

@test "a member of a tar made from '.' is found with or without the dot" {
	tar -cf x.tar ./pkg
	expect 0 --json x.tar:./pkg/lib/libdemo.so
	assert_json '.total.files' 1
	expect 0 --json x.tar:pkg/lib/libdemo.so
	assert_json '.total.files' 1
}

@test "a member of something that is no package is an error" {
	expect 2 pkg/lib/libdemo.so:member
	assert_equal "$output" ""
}

@test "a file whose own name has a colon is not split" {
	zip -q x.whl "${FILES[@]}"
	cp "$FIXTURES/suffixes.fatbin" x.whl:pkg
	expect 0 --json x.whl:pkg
	assert_json '.files[0].format' fatbin
}

@test "--include and --exclude choose members" {
	zip -q x.whl "${FILES[@]}"
	expect 0 --json --include '*.dll' x.whl
	assert_json "$PATHS" x.whl:pkg/lib/scale.dll
	expect 0 --json --exclude scale.dll x.whl
	assert_json "$PATHS" x.whl:pkg/lib/libdemo.so
	expect 3 --exclude 'lib/*' x.whl
	assert_contains "$stderr" "--include or --exclude left files out"
}

@test "links inside a tar count once" {
	ln -s libdemo.so pkg/lib/soft.so
	ln pkg/lib/libdemo.so pkg/lib/hard.so
	tar -cf x.tar pkg/lib/{libdemo,soft,hard}.so
	expect 0 --json x.tar
	assert_json "$PATHS" x.tar:pkg/lib/libdemo.so
}

@test "listing a member needs no temporary file" {
	zip -q x.whl "${FILES[@]}"
	TMPDIR=$PWD/absent expect 0 list x.whl
	assert_line sm_90a
}

@test "a large wheel gives the same order with any number of threads" {
	head -c 5000000 /dev/zero >filler
	for n in 1 2 3 4 5 6 7 8 9; do cp "$FIXTURES/libdemo.so" "$n.so"; done
	zip -q0 x.whl {9..5}.so filler {4..1}.so
	for threads in 1 4; do
		expect 0 --json -j "$threads" x.whl
		assert_json "$PATHS" "$(echo x.whl:{9..1}.so)"
	done
}

@test "a kind of package that is not supported says so" {
	printf 'Rar!\x1a\x07%064d' 0 >x.rar
	expect 2 x.rar
	assert_contains "$stderr" "RAR files are not supported"
	mkdir folder && cp x.rar "$FIXTURES/libdemo.so" folder && tar -cf folder.tar folder
	for outer in folder folder.tar; do
		expect 2 check --gpu 7.5 $outer
		assert_contains "$stderr" "x.rar: RAR files are not supported"
		expect 0 check --gpu 7.5 --exclude '*.rar' $outer
	done
}

@test "a ZIP64 header that disagrees with the index, and a gzip header with unknown flags, are damage" {
	"$PYTHON" -c 'import sys, zipfile
with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as z, z.open("a.so", "w", force_zip64=True) as f:
    f.write(open(sys.argv[1], "rb").read())' "$FIXTURES/libdemo.so"
	poke a.zip 18 '\xff\xff\xff\xff\xff\xff\xff\xff'
	expect 0 summary a.zip
	poke a.zip 38 '\x01\x01\x00'
	expect 2 summary a.zip
	gzip -n <"$FIXTURES/libdemo.so" >a.gz
	poke a.gz 3 '\x20'
	expect 2 summary a.gz
}

@test "bytes after a bzip2 stream are damage, whatever programs are installed" {
	mkdir bin && printf '#!/bin/sh\ntouch ran\n' >bin/lbzip2 && chmod +x bin/lbzip2
	"$PYTHON" -c 'import random, sys; random.seed(1); sys.stdout.buffer.write(random.randbytes(4500000))' >noise
	{ tar -cf - -C "$FIXTURES" libdemo.so -C "$PWD" noise | bzip2 -1 && echo more; } >large.tar.bz2
	PATH=$PWD/bin:$PATH expect 2 summary --json -j 2 large.tar.bz2
	assert_json '[.problem_details[].kind] | join(" ")' damaged
	[ ! -e ran ]
}
