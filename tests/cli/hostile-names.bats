# Names with escape codes, new lines, invalid UTF-8, ../ and Markdown stay text in every output.
load helpers
load hostile
load environments

# The names are in files, folders, members, sections, kernels and messages.
setup() {
	common_setup
	local name=$'\e[35mA\nFORGED\xff\xe2\x80\xae|[a](b)<img>`c`**d**'
	mkdir -p deep/er
	cd deep/er || return
	mkdir -p "input/$name"
	hostile evil-tar "input/$name/$name.tar"
	hostile evil-zip input/damaged.zip
}

# Prints both streams of every command. Each that has names must show one, or it tests nothing.
run_every_command() {
	local command status
	for command in "${READING_COMMANDS[@]}"; do
		status=0
		# shellcheck disable=SC2086
		"$FATSCOPE" $command "$@" input >one 2>>errors || status=$?
		if ((status > 4)) || ! grep -aq 'FORGED\|ELF headers' one; then
			complain "$command: status $status" "$(cat one)"
		fi
		cat one
	done
}

assert_harmless() {
	iconv -f UTF-8 -t UTF-8 "$1" >/dev/null
	run -1 env LC_ALL=C grep -aP '[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2\x80\xae|^FORGED' "$1"
}

# What is indented is a code block.
assert_no_markup() {
	# shellcheck disable=SC2016
	run -1 grep -aP '^(?!    ).*(\[a\]\(b\)|<img>|`c`|\*\*d\*\*|[^\\ ]\|\\\[a)' "$1"
}

@test "text" {
	run_every_command >printed
	assert_harmless printed
	assert_harmless errors
	grep -qF '\x1b[35mA\x0aFORGED' printed
	grep -qF '\x1b[35mA\x0aFORGED' errors
}

@test "text for a terminal that is not UTF-8 is ASCII" {
	LC_ALL=C run_every_command >printed
	run -1 env LC_ALL=C grep -aP '[^\t\x20-\x7e]' printed errors
}

@test "in colour, the only escape codes are our own" {
	run_every_command --color always >coloured
	sed -E 's/\x1b\[(0|1|2|32|33|36|1;31)m//g' coloured errors >printed
	assert_harmless printed
}

@test "JSON" {
	run_every_command --json >printed
	assert_harmless printed
	jq -es '[.. | strings | select(contains("\u001b[35mA\nFORGED"))] | length > 0' printed
}

@test "Markdown" {
	run_every_command --format markdown >printed
	assert_harmless printed
	assert_no_markup printed
}

@test "cuobjdump's listings" {
	tar -xOf input/*/*.tar -- -rf >input/$'\e[35m\nFORGED.so'
	for flags in '-lelf -lptx' -res-usage -symbols -ptx -elf -ltext; do
		# shellcheck disable=SC2086
		"$FATSCOPE" cuobjdump $flags input/*.so >>printed 2>&1
	done
	grep -aq FORGED printed
	assert_harmless printed
}

@test "the report's page" {
	expect 2 report -o page.html --baseline "$FIXTURES/libdemo.so" input
	assert_harmless page.html
	# Names are only in the script that holds the data, which they cannot end.
	local data='/^<script id="report"/,/^<\/script>/'
	sed -n "$data{//!p}" page.html | jq -e '[.. | strings | select(contains("FORGED"))] | length > 0'
	sed "${data}d" page.html >markup
	run -1 grep -a FORGED markup
}

@test "libraries, symbols and folders that the linker meets" {
	local name=$'\e[35mA\nFORGED\xff\xe2\x80\xae|[a](b)<img>`c`**d**' format way
	shared gone.so "-Wl,-soname,libcublas.so.77$name"
	shared "root/$name/a.so" code=sm_75 gone.so "runpath=/$name"
	dll "root/$name/a.dll" code="$FIXTURES/plain.fatbin" "import=cublas64_77.dll:${name//$'\xff'/}"
	dll "root/$name/cublas64_77.dll" export=other
	save_image root "LD_LIBRARY_PATH=/$name" "CUDA_DISABLE_PTX_JIT=$name"
	for format in text json markdown; do
		for way in '--follow root' '--root root' image.tar; do
			# shellcheck disable=SC2086
			"$FATSCOPE" check -v --gpu 7.5 --format $format $way >one 2>>errors || (($? != 2))
			grep -aq 'libcublas.so.77.*FORGED' one
			cat one >>$format
		done
		assert_harmless $format
	done
	assert_harmless errors
	assert_no_markup markdown
}

@test "no name steers where a file is written" {
	expect 2 extract -o out input
	mkdir unpacked && cd unpacked
	run "$FATSCOPE" cuobjdump -xelf all -xptx all -xtext all ../input/*/*.tar
	cd ../../..
	[ -n "$(ls deep/er/out)" ]
	[ -n "$(ls deep/er/unpacked)" ]
	find . -path ./deep/er/input -prune -o -type f -print0 >"$BATS_TEST_TMPDIR/written"
	# cuobjdump's names keep the printable part of the input's.
	run -1 env LC_ALL=C grep -zavxP '\./deep/er/(out/\w[\w.+-]*|unpacked/[^/\x01-\x1f]+)' \
		"$BATS_TEST_TMPDIR/written"
}
