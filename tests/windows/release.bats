# The release files for Windows, and the wheel in a Windows Python.
load helpers

RELEASE=fatscope-$(<"$ROOT/VERSION")-windows-x86_64

# Python fails to start under wine unless its streams are pipes.
has_notices() {
	for library in bzip2 elfutils json-c libarchive libiberty libisal libzstd lz4 xz-utils xxhash \
		libz-mingw-w64 mingw-w64 gcc-mingw-w64; do
		grep -q "^======== $library " "$1"
	done
	grep -q 'GNU LESSER GENERAL PUBLIC LICENSE' "$1"
}

@test "the zip has a program that needs only Windows' own DLLs" {
	bsdtar -xf "$WINDOWS_BUILD/dist/$RELEASE.zip"
	FATSCOPE_EXE=$PWD/$RELEASE/fatscope.exe expect 0 verify --arch 8.6 "$FIXTURES/scale.dll"
	has_notices "$RELEASE/THIRD-PARTY-NOTICES.txt"
	imports=$(x86_64-w64-mingw32-objdump -p "$RELEASE/fatscope.exe" | sed -n 's/.*DLL Name: //p' | LC_ALL=C sort)
	assert_equal "$(xargs <<<"$imports")" 'ADVAPI32.dll KERNEL32.dll bcrypt.dll msvcrt.dll'
}

@test "the command in the notices links a changed libelf" {
	tar -xf "$WINDOWS_BUILD/dist/$RELEASE-relink.tar.gz" && cd "$RELEASE-relink"
	mkdir mine && cp "$WINDOWS_BUILD/libraries/libiberty.a" mine
	LC_ALL=C sed 's/invalid section index/CHANGED section index/' \
		"$WINDOWS_BUILD/libraries/libelf.a" >mine/libelf.a
	sed -n 's,/folder/with/your/libraries,mine,p' THIRD-PARTY-NOTICES | sh
	grep -q 'CHANGED section index' fatscope.exe
	FATSCOPE_EXE=$PWD/fatscope.exe expect 0 kernels "$FIXTURES/libdemo.so"
}

@test "pip installs the wheel, which checks a real Windows wheel" {
	python=venv/Scripts/python.exe
	real=$(echo "$WINDOWS_BUILD"/downloads/nvidia_nvjpeg*.whl)
	pip=$(echo "$WINDOWS_BUILD"/python/Lib/ensurepip/_bundled/pip-*.whl)/pip
	make_windows_venv
	windows_python $python "$pip" install -q --no-index --no-compile --no-deps \
		"$WINDOWS_BUILD"/dist/fatscope-*-win_amd64.whl "$real"
	has_notices venv/Lib/site-packages/fatscope-*.dist-info/licenses/THIRD-PARTY-NOTICES

	export FATSCOPE_EXE=$PWD/venv/Scripts/fatscope.exe
	expect 0 check --gpu 8.6 "$real"
	expect 1 check -v --gpu 3.5 "$real"
	assert_contains "$output" nvidia/nvjpeg/bin/nvjpeg64_12.dll
	for interpreter in 'venv\Scripts\python.exe' 'venv\Scripts\python' venv; do
		expect 1 check -v --gpu 3.5 --python "$interpreter"
		assert_contains "$output" nvjpeg64_12.dll
	done

	echo 'open("ran", "w")' >subprocess.py
	cp "$FIXTURES"/{libdemo.so,libdemo-next.so,cpu-only.so,lz4.fatbin} .
	windows_python $python -B "$ROOT/tests/python/test_package.py"
	run -1 windows_python $python -m fatscope check -v --gpu 3.5
	assert_line "Z:$PWD/$python"
	assert_line 'File: +.*nvidia/nvjpeg/bin/nvjpeg64_12.dll'
	[ ! -e ran ]
}
