# fatscope.exe prints and writes what the Linux program does.
load helpers
load ../cli/hostile

# usage: assert_same ARGUMENT... Compares both streams, the status, and whatever is written to out.
assert_same() {
	local program side
	for side in linux windows; do
		program=$FATSCOPE
		[ $side = windows ] || program=$FATSCOPE_LINUX
		rm -rf "$side" && mkdir "$side"
		"$program" "$@" >"$side/output" 2>"$side/errors" || echo $? >"$side/status"
		[ ! -e out ] || mv out "$side"
	done
	[ -s linux/output ] || complain "fatscope $* printed nothing" "$(<linux/errors)" || return
	sed -i "s|Z:$PWD|$PWD|" windows/output
	diff -r linux windows || complain "fatscope $* differs"
}

@test "every command, in every format, on all fixtures" {
	cp -R "$FIXTURES" fixtures
	for command in "${READING_COMMANDS[@]}"; do
		for format in text json markdown; do
			# shellcheck disable=SC2086
			assert_same $command --format $format fixtures
		done
	done
	assert_same snapshot --kernels -o out fixtures/*.{so,dll,a,lib,fatbin}
	assert_same gpus
}

@test "each fixture by itself" {
	cp -R "$FIXTURES" fixtures
	for file in $(find fixtures -type f ! -path 'fixtures/src/*' | sort); do
		assert_same check --json -v --gpu 8.6 --gpu 5.0 "$file"
	done
}

@test "cuobjdump's listings" {
	for file in "$FIXTURES"/{libdemo.so,libscale.a,scale.dll,debug.fatbin}; do
		cp "$file" input
		for flags in '-lelf -lptx' -res-usage -symbols -ptx; do
			# shellcheck disable=SC2086
			assert_same cuobjdump $flags input
		done
	done
}

@test "PE and COFF files with damaged headers" {
	mkdir input
	xz -dc "$FIXTURES/bigobj.obj.xz" >input/big.obj
	"$PYTHON" - "$FIXTURES"/scale{.dll,32.dll,.obj} <<-'END'
		import random, sys
		chance = random.Random(1)
		for number in range(600):
		    data = bytearray(open(sys.argv[1 + number % 3], "rb").read())
		    for _ in range(3):
		        data[chance.randrange(2, 700)] = chance.choice([0, 1, 47, 128, 255])
		    open(f"input/{number}", "wb").write(data)
	END
	assert_same list --json input
	jq -e '.files | length > 400' linux/output
}

@test "the names of members, in any script and in none" {
	mkdir input
	for name in 核心 'Ядро 😀' $'latin\xe9'; do cp "$FIXTURES/scale.dll" "input/$name.dll"; done
	"$PYTHON" -m zipfile -c marked.zip input/核心.dll input/Ядро*
	zip -q plain.zip input/*
	tar -cf gnu.tar input
	tar --format=pax -cf pax.tar input
	bsdtar --format=7zip -cf all.7z input/核心.dll input/Ядро*
	assert_same list --json marked.zip plain.zip gnu.tar pax.tar all.7z
	assert_equal "$(jq -r '.files[].path' windows/output | grep -c '核心.dll$')" 5
	assert_same summary 'marked.zip:Ядро 😀.dll'
}
