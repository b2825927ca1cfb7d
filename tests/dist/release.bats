# Run by `make dist-test`: each release file is installed outside the checkout, and put to work.
load ../cli/helpers

does_the_main_job() {
	rm -rf wanted got
	cp "$FIXTURES"/{libdemo.so,scale.dll} . && zip -q demo.whl libdemo.so scale.dll
	for command in summary list; do
		fatscope "$command" --json demo.whl >wanted.json
		"$@" "$command" --json demo.whl >got.json
		diff wanted.json got.json
	done
	fatscope extract -o wanted demo.whl
	"$@" extract -o got demo.whl
	diff -r wanted got
	"$@" verify --arch sm_35 "$FIXTURES/scale.sm_35.cubin"
	run -1 "$@" verify --arch sm_20 demo.whl
}

has_notices() {
	for library in elfutils nettle libiberty libarchive libisal libzstd lz4 zlib llvm-toolchain xxhash; do
		grep -q "^======== $library" "$1"
	done
	grep -q 'GNU LESSER GENERAL PUBLIC LICENSE' "$1"
}

has_manual() {
	[ -n "$(find "$1/share/man/man1" -name 'fatscope-verify.1*')" ]
	[ -s "$1/share/bash-completion/completions/fatscope" ]
}

pip_install() {
	"$PYTHON" -m venv venv
	venv/bin/pip install --quiet --no-index --no-cache-dir "$@"
}

@test "the tarball" {
	tar -xf "$DIST/$RELEASE.tar.gz"
	does_the_main_job "$RELEASE/bin/fatscope"
	has_notices "$RELEASE/share/doc/fatscope/THIRD-PARTY-NOTICES"
	has_manual "$RELEASE"
}

@test "the .deb" {
	deb=$(echo "$DIST/fatscope_$(cat "$ROOT/VERSION")"_*.deb)
	mkdir -p root/var/lib/dpkg && touch root/var/lib/dpkg/status
	in_root() {
		PATH=$PATH:/usr/sbin:/sbin dpkg --root="$PWD/root" --log=log --force-not-root \
			--ignore-depends=libc6 "$@"
	}
	in_root --install "$deb"
	does_the_main_job root/usr/bin/fatscope
	has_notices root/usr/share/doc/fatscope/copyright
	has_manual root/usr
	assert_equal "$(dpkg-deb --field "$deb" Depends)" 'libc6 (>= 2.17)'
	in_root --purge fatscope
	[ ! -e root/usr/bin/fatscope ]
}

@test "pip install of the wheel" {
	pip_install "$DIST/fatscope-$(cat "$ROOT/VERSION")"-py3-none-manylinux_2_17_*.whl
	does_the_main_job venv/bin/fatscope
	has_notices venv/lib/*/site-packages/fatscope-*.dist-info/licenses/THIRD-PARTY-NOTICES
	has_manual venv
	does_the_main_job venv/bin/python -m fatscope
	cp "$FIXTURES"/{libdemo-next.so,cpu-only.so,lz4.fatbin} .
	venv/bin/python -B "$ROOT/tests/python/test_package.py"
	ls venv/lib/python3*/site-packages/fatscope/py.typed
	cp "$FIXTURES/libdemo.so" venv/lib/python3*/site-packages
	run -1 venv/bin/python -m fatscope check --gpu 2.0
	assert_contains "$output" "$PWD/venv/bin/python"
	venv/bin/pip uninstall --quiet --yes fatscope
	assert_equal "$(find venv -type f -path '*fatscope*')" ''
}

@test "pip install of a git URL" {
	git -C "$ROOT" rev-parse HEAD || skip "this is not a git checkout"
	unset MAKEFLAGS MAKELEVEL
	pip_install "git+file://$ROOT@$(git -C "$ROOT" rev-parse HEAD)"
	does_the_main_job venv/bin/fatscope
}

@test "a binary that needs other libraries gets no manylinux tag" {
	mkdir -p tree/bin && cp "$FATSCOPE" tree/bin/fatscope
	"$PYTHON" "$ROOT/packaging/wheel_backend.py" tree wheels
	assert_equal "$(ls wheels)" "fatscope-$(cat "$ROOT/VERSION")-py3-none-linux_$(uname -m).whl"
}

@test "the tag follows the symbol versions in the binary" {
	mkdir -p tree/bin
	echo 'int main(void) { return 0; }' | cc -x c -o tree/bin/fatscope -
	"$PYTHON" "$ROOT/packaging/wheel_backend.py" tree wheels
	# An ordinary link takes the __libc_start_main of glibc 2.34.
	assert_contains "$(ls wheels)" "-manylinux_2_34_$(uname -m).whl"
}

@test "the command in the notices links a changed libelf" {
	tar -xf "$DIST/$RELEASE-relink.tar.gz" && cd "$RELEASE-relink"
	mkdir mine
	LC_ALL=C sed 's/invalid section index/CHANGED section index/' \
		"$(cc -print-file-name=libelf.a)" >mine/libelf.a
	sed -n 's,/folder/with/your/libraries,mine,p' THIRD-PARTY-NOTICES | sh
	grep -q 'CHANGED section index' fatscope
	does_the_main_job ./fatscope
}

@test "the binary runs on glibc 2.17" {
	[ -n "${OLD_GLIBC-}" ] || skip "OLD_GLIBC does not name a folder with glibc 2.17; see docs/maintainers/releasing.md"
	loader=$(find "$OLD_GLIBC" -name ld-2.17.so)
	tar -xf "$DIST/$RELEASE.tar.gz"
	# The copy names the old loader, which mishandles a PIE that is given to it as an argument.
	patchelf --set-interpreter "$loader" --output old "$RELEASE/bin/fatscope"
	old=(env LD_LIBRARY_PATH="${loader%/*}" ./old)
	run -0 env LD_DEBUG=libs "${old[@]}" --version
	assert_contains "$output" "calling init: ${loader%/*}/libc.so.6"
	does_the_main_job "${old[@]}"
	run -2 "${old[@]}" check --gpu 8.0 --python ./absent
	assert_contains "$output" 'cannot run ./absent: No such file'
}
