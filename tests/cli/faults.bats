# Fails allocations, reads and writes in turn. tests/faults/sweep.c says what must then hold.
load helpers
load environments

# One of each kind of host file and of entry, in a folder and in a package.
setup() {
	common_setup
	mkdir -p build/lib
	cp "$FIXTURES"/{libdemo.so,scale.ptx} build
	cp "$FIXTURES"/{scale.dll,scale.sm_90a.cubin,concat.fatbin} build/lib
	ln -s libdemo.so build/libdemo.so.1
	tar -czf inner.tar.gz -C "$FIXTURES" rodata.so scale.ptx
	zip -qj build.whl inner.tar.gz "$FIXTURES/libscale.a"
}

# usage: sweep KIND ARGUMENT...
sweep() {
	local log=log_path=$PWD/sanitizer
	ASAN_OPTIONS=$ASAN_OPTIONS:$log UBSAN_OPTIONS=$UBSAN_OPTIONS:$log \
		TSAN_OPTIONS=$TSAN_OPTIONS:$log SWEEP_SAMPLE=$(sampled 30 0) \
		timeout 600 "$BUILD_DIR/tests/faults/sweep" "$@" ||
		complain "in: sweep $*" "$(cat sanitizer.* 2>/dev/null)"
}

sweep_input() {
	sweep allocation "$@"
	sweep read "$@"
}

@test "summary of a folder" {
	sweep_input summary -j1 build
}

@test "list of a package, a member and a pipe" {
	sweep_input list -j1 --json build.whl
	sweep_input list -j1 --format markdown build.whl:libscale.a:scale.o
	sweep_input list -j1 - <build.whl
}

@test "a package that cannot be read is not taken as left out by --include" {
	mkdir wheels && mv build.whl wheels && cp build/libdemo.so wheels
	sweep read list -j1 --include '*.so' wheels
}

@test "--deep" {
	sweep_input list -j1 --deep "$FIXTURES/loose.so"
	sweep_input list -j1 --deep - <"$FIXTURES/loose.so"
}

@test "code outside containers" {
	{ cat "$FIXTURES/scale.ptx" && gzip <"$FIXTURES/scale.ptx"; } >data
	assemble elf text.so .rodata=data
	sweep_input list -j1 text.so "$FIXTURES/offload.o"
	sweep_input kernels -j1 - <text.so
}

@test "an image with a whiteout and a link, a cpio, and a zip behind a script" {
	touch build/.wh.scale.ptx
	tar -cf 1.tar build/{libdemo.so,libdemo.so.1,scale.ptx} && tar -cf 2.tar build/.wh.scale.ptx
	echo '[{"Config": "c", "Layers": ["1.tar", "2.tar"]}]' >manifest.json
	tar -cf image.tar 1.tar 2.tar manifest.json
	sweep_input list -j1 --include '*.so.1' image.tar
	bsdtar --format newc -cf x.cpio build/scale.ptx
	zip -qj x.zip build/scale.ptx && echo '#!/bin/sh' | cat - x.zip >x.pex
	sweep_input list -j1 x.cpio x.pex
}

@test "a thin archive" {
	cp "$FIXTURES/scale.o" . && ar rcT thin.a scale.o
	sweep_input list -j1 thin.a
}

@test "verify" {
	sweep_input verify -j1 --arch '7.5+PTX;9.0a' build
	sweep_input verify -j1 --json --exact --arch all-major build.whl
}

@test "extract" {
	for kind in allocation read write; do
		sweep $kind extract -j1 -o out build/lib/concat.fatbin inner.tar.gz
	done
}

@test "check and gpus" {
	sweep_input check -j1 --gpu 8.6 --gpu 6.0 --driver 470 build/libdemo.so inner.tar.gz
	sweep allocation check -j1 --json build/libdemo.so
	sweep allocation gpus 8.6
}

@test "kernels" {
	sweep_input kernels -j1 --sort name build/libdemo.so
	sweep_input kernels -j1 --names --json "$FIXTURES"/large-*.fatbin
	sweep allocation kernels -j1 --missing sm_90a build/libdemo.so
}

@test "size" {
	sweep_input size -j1 --by template build/libdemo.so
	sweep_input size -j1 --json --drop 7.5 inner.tar.gz
	sweep allocation size -j1 --under 1K build/libdemo.so
}

@test "size: duplicates, sections and advice" {
	cp build/libdemo.so build/copy.so
	sweep_input size -j1 --duplicates build/libdemo.so build/copy.so
	sweep_input size -j1 --by section build/lib/concat.fatbin inner.tar.gz
	head -c 300000 /dev/zero | cat "$FIXTURES/scale.sm_75.cubin" - >padded.cubin
	assemble fatbin plain 'sm_75,file=padded.cubin sm_80,lz4' && zip -q plain.whl plain
	sweep_input size -j1 plain.whl
}

@test "prune" {
	cp "$FIXTURES/wrapped/libdemo.so" . && mkdir a-1.dist-info && echo libdemo.so,, >a-1.dist-info/RECORD
	zip -qr a.whl libdemo.so a-1.dist-info
	for kind in allocation read write; do
		sweep $kind prune -j1 --gpu 7.5 --compress -o out/ libdemo.so "$FIXTURES/wrapped/scale.dll" a.whl
	done
}

@test "report" {
	for kind in allocation write; do
		sweep $kind report -j1 -o out/page.html "$FIXTURES/moved-a.fatbin"
	done
	# Of input that was partly read it writes a page too, which says so.
	sweep_input report -j1 -o - --baseline "$FIXTURES"/moved-{a,b}.fatbin
}

@test "check follows the linker: from a program, in a root, in an image and among DLLs" {
	shared root/opt/lib/libcublas.so.77 has=cublasOld
	shared root/app/server.so code=sm_75 calls=cublasNew root/opt/lib/libcublas.so.77 "runpath=\$ORIGIN/../opt/lib"
	mkdir -p root/etc/ld.so.conf.d && echo 'include ld.so.conf.d/*' >root/etc/ld.so.conf
	ln -s /opt/lib root/lib && echo /lib >root/etc/ld.so.conf.d/cuda.conf
	save_image root LD_LIBRARY_PATH=/lib
	dll app/server.exe code=build/lib/concat.fatbin import=cublas64_77.dll:cublasNew delay=cufft64_77.dll
	dll app/cublas64_77.dll export=cublasOld
	# This machine's own folders would take an allocation for each name in them.
	sweep read check -j1 --gpu 7.5 --driver 580 --follow root/app/server.so
	for input in '--root root /app/server.so' image.tar '--root app'; do
		# shellcheck disable=SC2086
		sweep_input check -j1 --gpu 7.5 --driver 580 $input
	done
}

@test "dump" {
	for part in ptx headers elf; do
		sweep_input dump -j1 --$part "$FIXTURES/lineinfo.fatbin"
	done
}

@test "snapshot and diff" {
	for kind in allocation read write; do
		sweep $kind snapshot -j1 --kernels -o out/saved "$FIXTURES/moved-a.fatbin"
	done
	fatscope snapshot --kernels -o saved build/libdemo.so
	sweep_input diff -j1 --kernels saved "$FIXTURES/libdemo-next.so"
	sweep_input diff -j1 --by template saved "$FIXTURES/libdemo-next.so"
	sweep allocation diff -j1 --json --fail-on lost-gpu saved build/scale.ptx inner.tar.gz
}

@test "cuobjdump" {
	sweep_input cuobjdump -lelf -lptx "$FIXTURES/libscale.a"
	sweep_input cuobjdump -res-usage -symbols -ptx "$FIXTURES/lz4.fatbin"
	sweep_input cuobjdump -elf -ltext "$FIXTURES/lz4.fatbin"
}

@test "with threads" {
	sweep_input kernels -j3 "$FIXTURES/concat.fatbin"
	sweep_input extract -j3 -o out build/lib inner.tar.gz
}

@test "help" {
	sweep allocation --help
	sweep allocation verify --help
	sweep allocation completions bash
}

@test "a long member, unpacked on a second thread and read again from bookmarks" {
	head -c 2500000 /dev/zero | cat "$FIXTURES/empty.sm_75.cubin" - >padded.cubin
	assemble fatbin long 'sm_75,file=padded.cubin sm_70,file=padded.cubin' sm_75
	zip -q long.whl long && gzip long
	sweep_input verify -j1 --arch sm_80 long.whl
	sweep_input verify -j2 --arch sm_80 long.whl
	sweep_input list -j2 long.gz
}
