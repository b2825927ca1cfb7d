#!/usr/bin/env bats
# Bytes that were not read never give a yes, and output never costs the user a file.

load helpers
load environments

T4=(check --gpu 7.5)

setup() {
	common_setup
	mkdir good bad
	assemble fatbin good.fatbin sm_75 && assemble elf good/libgood.so .nv_fatbin=good.fatbin
	assemble fatbin bad.fatbin sm_90 && assemble elf bad/libbad.so .nv_fatbin=bad.fatbin
}

# usage: both_ways STATUS FILE. From the disk, and through a pipe.
both_ways() {
	expect "$1" "${T4[@]}" "$2"
	expect "$1" "${T4[@]}" - < <(cat "$2")
}

# usage: oci FOLDER CPU:LAYER[:LAYER]...
oci() {
	"$PYTHON" -S "$ROOT/tests/tools/oci.py" "$@"
}

@test "what follows a library is read, or named" {
	cat good/libgood.so bad/libbad.so >two && both_ways 4 two
	{ cat good/libgood.so && printf ';!@Install@!\n7z\xbc\xaf\x27\x1c'; } >setup && both_ways 4 setup
	{ cat good/libgood.so && yes | head -c 2000000; } >installer && both_ways 4 installer
	{ cat good/libgood.so && yes | head -c 2000; } >signed && both_ways 0 signed
	cat "$FIXTURES"/scale.sm_{75,90a}.cubin >two.cubin && both_ways 2 two.cubin
}

@test "a cubin's sections may follow its tables" {
	"$PYTHON" - "$FIXTURES/scale.sm_75.cubin" <<-'END'
		import struct, sys
		cubin = bytearray(open(sys.argv[1], "rb").read())
		names_row = struct.unpack_from("<Q", cubin, 40)[0] + 64 * struct.unpack_from("<H", cubin, 62)[0]
		offset, size = struct.unpack_from("<2Q", cubin, names_row + 24)
		struct.pack_into("<Q", cubin, names_row + 24, len(cubin))
		open("moved.cubin", "wb").write(cubin + cubin[offset : offset + size])
	END
	both_ways 0 moved.cubin
}

@test "a zip must end in its own end record" {
	zip -qj good.whl good/* && zip -qj bad.whl bad/* && zip -q0 both.zip good.whl bad.whl
	head -c $(($(wc -c <good.whl) + 100)) both.zip >cut.zip && both_ways 2 cut.zip
	cat bad.whl good.whl >joined.zip && both_ways 2 joined.zip
	cat good.whl bad/libbad.so >followed.zip && both_ways 2 followed.zip
}

@test "a tar whose tail is zeros is unfinished, but one in large records is whole" {
	tar -cf zeros.tar good && truncate -s +30720 zeros.tar && both_ways 2 zeros.tar
	tar -b 2048 -cf large.tar good && both_ways 0 large.tar
}

@test "a later member of a tar replaces an earlier one" {
	cp good/libgood.so libk.so && tar -cf updated.tar libk.so
	cp "$FIXTURES/cpu-only.so" libk.so && tar -rf updated.tar libk.so
	both_ways 3 updated.tar
}

@test "a link in a zip selects its file" {
	mv bad/libbad.so bad/libbad.so.1.0 && ln -s libbad.so.1.0 bad/libbad.so
	zip -qry links.zip good bad
	expect 1 "${T4[@]}" --include '*.so' links.zip
}

@test "an archive that we cannot read is refused with its cure" {
	{ head -c 32768 /dev/zero && printf '\1CD001\1'; } >good/disk.iso
	printf '#!/bin/sh\n# This script was generated using Makeself 2.4\nH4sIAAAA\n' >good/setup.run
	fatscope snapshot -o - good/libgood.so | iconv -t UTF-16 >wide.snapshot
	zip -qj wide.zip bad/* && poke wide.zip 8 '\x09' && poke wide.zip $(($(grep -abo $'PK\1\2' wide.zip | cut -d: -f1) + 10)) '\x09'
	expect 2 "${T4[@]}" good wide.snapshot wide.zip
	transcribe
}

@test "a baseline that is nothing passes no gate" {
	expect 4 diff --fail-on lost-gpu - bad/libbad.so < <(true)
	echo notes >notes.txt
	expect 4 diff --fail-on lost-gpu notes.txt bad/libbad.so
	expect 0 diff --fail-on lost-gpu "$FIXTURES/cpu-only.so" bad/libbad.so
}

@test "a module that is no library is an error" {
	make_venv
	mkdir "$SITE/ext" && cp good/libgood.so "$SITE/ext/_good.so"
	printf 'version https://git-lfs.github.com/spec/v1\n' >"$SITE/ext/_C.so"
	expect 2 "${T4[@]}" --python env
	: >"$SITE/ext/_C.so"
	expect 2 "${T4[@]}" --python env
	ln -sf /nowhere "$SITE/ext/_C.so"
	expect 2 "${T4[@]}" --python env
}

@test "Python's eggs, and any folder in site-packages, are read" {
	make_venv
	mkdir "$SITE/third_party" && cp bad/libbad.so "$SITE/third_party/_C.so"
	expect 1 "${T4[@]}" --python env
	(cd "$SITE" && mv third_party ext && touch ext/__init__.py && zip -qrm ext.egg ext && echo ./ext.egg >easy.pth)
	expect 1 "${T4[@]}" --python env
}

@test "an image runs one platform, and its layers may lack an end mark" {
	poke bad/libbad.so 18 '\xb7'
	tar -C good -b1 -cf - . | head -c -1024 >amd.tar && tar -C bad -cf arm.tar . && : >nothing.tar
	oci two amd64:amd.tar:nothing.tar arm64:arm.tar
	expect 0 "${T4[@]}" two
	expect 0 check --gpu GH200 two
	expect 1 check --gpu GH200,T4 two
	truncate -s 512 "two/blobs/sha256/$(sha256sum <amd.tar | cut -c-64)"
	expect 2 "${T4[@]}" two
}

@test "an image's table of logins is no bomb" {
	mkdir -p good/var/log && truncate -s 1200M good/var/log/lastlog
	tar -C good -cf - . | zstd -q -1 >layer.tar.zst
	expect 0 "${T4[@]}" layer.tar.zst
}

@test "output never replaces an input, under any name" {
	fatscope snapshot -o a.snapshot good && cp a.snapshot kept
	expect 2 snapshot -o a.snapshot a.snapshot
	# shellcheck disable=SC2094
	expect 2 snapshot -o a.snapshot - <a.snapshot
	cmp a.snapshot kept
	cp good/libgood.so kept
	expect 2 report --force -o good/libgood.so good
	cmp good/libgood.so kept
	cp bad.fatbin bad/libbad.so.1.sm_90.cubin
	expect 2 extract --force -o bad bad
	cmp bad.fatbin bad/libbad.so.1.sm_90.cubin
}

@test "output respects write protection, keeps the mode, and writes through a link" {
	fatscope snapshot -o a.snapshot good && cp a.snapshot kept && chmod 444 a.snapshot
	expect 2 snapshot --force -o a.snapshot bad
	cmp a.snapshot kept
	chmod 600 a.snapshot && ln -s a.snapshot link
	expect 0 snapshot -o link bad
	assert_equal "$(stat -c %a a.snapshot) $(readlink link)" '600 a.snapshot'
	expect 1 "${T4[@]}" a.snapshot
}

@test "--python runs a shim, but not a script" {
	make_venv
	printf '#!/usr/bin/env python3\nopen("ran", "w")\n' >python_train
	printf '#!/bin/sh\ntouch ran\n' >train.sh
	printf '#!/bin/sh\nexec env/bin/python "$@"\n' >python3.12
	chmod +x python_train train.sh python3.12
	expect 2 "${T4[@]}" --python ./python_train
	expect 2 "${T4[@]}" --python ./train.sh
	[ ! -e ran ]
	expect 3 "${T4[@]}" --python ./python3.12
	run -3 bash -c 'trap "" CHLD; exec "$@"' - "$FATSCOPE" "${T4[@]}" --python env
}

@test "a small stack is no limit" {
	printf '.version 8.0\n.target sm_75\n.visible .entry _Z1kI%siEvv() { ret; }\n' "$(head -c 15900 /dev/zero | tr '\0' P)" >deep.ptx
	run -0 bash -c 'ulimit -s 1024; exec "$@"' - "$FATSCOPE" kernels deep.ptx
}

@test "a name is quoted in a cure, and turns no text around in a report" {
	mkdir -p site/p && touch site/p/__init__.py
	cp good/libgood.so site/p/_C.so && cp bad/libbad.so 'site/p/a>b.so'
	expect 4 "${T4[@]}" site
	assert_contains "$output" "--optional 'a>b.so'"
	cp good/libgood.so $'lib\xe2\x80\xaeos.so'
	expect 0 report -o - lib*os.so
	assert_contains "$output" 'lib\\u202eos.so'
}

@test "an offload binary of version 2 may have several entries" {
	"$PYTHON" - "$FIXTURES"/scale.sm_{75,90a}.cubin <<-'END'
		import struct, sys
		images = [open(path, "rb").read() for path in sys.argv[1:]]
		strings = b"triple\0nvptx64\0\0"
		at, entries = 32 + 2 * 40 + 24 + len(strings), b""
		for image in images:
		    entries += struct.pack("<HHI4Q", 3, 1, 0, 112, 1, at, len(image))
		    at += len(image)
		front = b"\x10\xff\x10\xad" + struct.pack("<I3Q", 2, at, 32, 2) + entries
		open("v2.bin", "wb").write(front + struct.pack("<3Q", 136, 143, 7) + strings + b"".join(images))
	END
	expect 0 list --json v2.bin
	assert_json '[.files[0].entries[] | .placement, .target] | join(" ")' 'offloaded sm_75 offloaded sm_90a'
}
