# Less usual archives, failed downloads, and files with several names. good.so serves 7.5; bad.so does not.
# shellcheck disable=SC2154
load helpers

setup() {
	common_setup
	assemble fatbin good.fatbin sm_75 && assemble elf good.so .nv_fatbin=good.fatbin
	assemble fatbin bad.fatbin sm_90 && assemble elf bad.so .nv_fatbin=bad.fatbin
}

# usage: holds_bad FILE... From disk, and from a pipe.
holds_bad() {
	for file; do
		expect 1 check --gpu 7.5 "$file"
		expect 0 --json "$file"
		assert_json "$PATHS" "$file:bad.so"
		expect 0 --json - < <(cat "$file")
		assert_json "$PATHS" '<stdin>:bad.so'
	done
}

@test "old and labelled tars, cpio and 7z" {
	tar --format=v7 -cf v7 bad.so
	tar --label=backup -cf labelled bad.so
	for format in newc crc odc bin; do cpio --quiet -o -H $format -O $format <<<bad.so; done
	bsdtar --format 7zip -cf seven bad.so
	holds_bad v7 labelled newc crc odc bin seven
}

@test "LZ4, lzma, lzip, compress, and zstd behind any skippable frame" {
	tar -c bad.so | lz4 -q >a
	tar -c bad.so | xz --format=lzma >b
	bsdtar --lzip -cf c bad.so
	bsdtar -Zcf d bad.so
	{ printf '\x5e\x2a\x4d\x18\2\0\0\0xx' && tar -c bad.so | zstd -q; } >e
	holds_bad a b c d e
}

@test "a damaged header of a later stream is an error in every compressor, and padding is none" {
	for compress in 'lz4 -q' 'lz4 -ql' 'zstd -q' xz bzip2 gzip; do
		$compress -c <"$FIXTURES/zstd.fatbin" >first
		$compress -c <"$FIXTURES/lz4.fatbin" >second
		cat first second >both
		expect 0 list --json both
		assert_json '.files[0].entries[-1].container' 2
		poke second 1 X
		cat first second >both
		expect 2 list both
		expect 2 list - < <(cat both)
	done
	{ bzip2 -c <"$FIXTURES/zstd.fatbin" && head -c 512 /dev/zero; } >padded
	expect 0 list padded
}

@test "a wheel in LZMA, with an empty member" {
	"$PYTHON" -c 'import zipfile as z
with z.ZipFile("x.whl", "w", z.ZIP_LZMA) as w: w.writestr("__init__.py", ""); w.write("bad.so")'
	holds_bad x.whl
}

@test "an RPM, whose cpio has a file's bytes with the last of its names" {
	ln bad.so other.so
	{
		printf '\xed\xab\xee\xdb\3\0\0\0' && head -c 88 /dev/zero
		for _ in signature header; do printf '\x8e\xad\xe8\1' && head -c 12 /dev/zero; done
	} >headers
	printf './%s\n' bad.so other.so | bsdtar --format newc -cf - -T - | xz | cat headers - >x.rpm
	holds_bad x.rpm
	expect 1 check --gpu 7.5 x.rpm:other.so
	head -c 128 x.rpm >cut.rpm
	expect 2 cut.rpm
}

@test "a zip behind a script or a program, and a makeself payload" {
	zip -q bad.zip bad.so
	{ echo '#!/usr/bin/env python3' && cat bad.zip; } | tee zipapp >app.pex && zip -qA app.pex
	cat "$FIXTURES/cpu-only.so" bad.zip >extractor
	cat "$FIXTURES/cpu-only.dll" bad.zip >extractor.exe
	printf '#!/bin/sh\n# This script was generated using Makeself 2.4.5\nexit 0\n' >script
	tar -cz bad.so | cat script - >setup.run
	holds_bad app.pex zipapp extractor extractor.exe setup.run
	sed "s/2.4.5/\$MS_VERSION/" script >template
	expect 3 template
}

@test "what is recognised and cannot be read names the command that unpacks it" {
	{ printf hsqs && head -c 92 /dev/zero; } >a && poke a 28 '\4'
	{ printf '%-31s\nSIF_MAGIC' '#!/usr/bin/env run-singularity' && head -c 99 /dev/zero; } >b
	cp "$FIXTURES/cpu-only.so" c && poke c 8 'AI\2'
	printf '#!/bin/sh\n# This script was generated using Makeself 2.4.5\n\1\2\3' >d
	tar -c bad.so | zstd -q --long=31 >e
	for pair in a:unsquashfs b:apptainer c:--appimage-extract d:--noexec 'e:zstd -d'; do
		expect 2 check --gpu 7.5 good.so "${pair%%:*}"
		assert_contains "$stderr" "${pair#*:}"
	done
}

@test "a file that only resembles an archive is no error" {
	mkdir tree && cp good.so tree
	echo 'hsqs is how a SquashFS image starts, and how this note does' >tree/a
	{ printf '\xc7\x71' && seq 999 | gzip; } >tree/b
	{ printf '\x5d\0\0\x80\0' && seq 999 | gzip; } >tree/c
	printf '070701 is the magic of cpio\0' >tree/d
	printf '#!/bin/sh\necho \1\n' >tree/e
	tar -cf tree/empty.tar -T /dev/null && gzip -k tree/empty.tar
	expect 0 check --gpu 7.5 tree
}

@test "a failed download says what it is, named or in a folder" {
	mkdir dist
	printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 9\n' 0 >dist/a.whl
	echo '<!DOCTYPE html><html><title>404</title></html>' >dist/b.conda
	: >dist/c.tar.gz
	zip -q bad.zip bad.so && head -c $(($(wc -c <bad.zip) / 2)) bad.zip >dist/d.whl
	for pair in 'a.whl:Git LFS' 'b.conda:web page' c.tar.gz:empty 'd.whl:cut short'; do
		for input in "dist/${pair%:*}" dist; do
			expect 2 check --gpu 7.5 --include '*.so' good.so "$input"
			assert_contains "$(grep -F "${pair%:*}" <<<"$stderr")" "${pair#*:}"
			assert_lacks "$stderr" 0xffff
		done
	done
	expect 2 diff --fail-on lost-gpu dist/b.conda good.so
	expect 2 - <dist/b.conda
}

@test "a file is read if any of its names is selected, on disk and in a tar" {
	mkdir -p s/lib && cp good.so s && cp bad.so s/lib/libk.so.1.0
	ln -s libk.so.1.0 s/lib/libk.so.1 && ln -s libk.so.1 s/lib/libk.so && ln -s lib s/lib64
	ln -s loop s/loop
	tar --sort=name -cf x.tar s
	for input in s x.tar; do
		expect 0 --json --include '*.so' $input
		assert_json '[.files[].path | sub("x.tar:"; "")] | join(" ")' 's/good.so s/lib/libk.so'
		assert_equal "$stderr" ''
	done
	for member in s/lib/libk.so s/lib64/libk.so; do
		expect 0 --json x.tar:$member
		assert_json "$PATHS" x.tar:$member
	done
	expect 1 check --gpu 7.5 x.tar:s/lib64
	expect 2 x.tar:s/loop
}

@test "a hard link in a tar is the file, whichever name is left" {
	mkdir a b && cp good.so b && cp bad.so a/libk.so && ln a/libk.so b/libk.so
	tar --sort=name -cf x.tar a b
	expect 1 check --gpu 7.5 x.tar:b
	expect 1 check --gpu 7.5 --exclude a x.tar
	expect 0 check --gpu 7.5 --exclude libk.so x.tar
}

@test "--exclude FOLDER works inside a package, and says what it left out" {
	mkdir -p a/sub b && cp good.so b && cp bad.so a/sub
	zip -qr x.zip a b && tar -cf x.tar a b
	for input in x.zip x.tar; do
		expect 0 check --gpu 7.5 --exclude a $input
		assert_equal "$stderr" 'fatscope: --include or --exclude left out 1 path'
	done
}
