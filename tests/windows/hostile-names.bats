# No name from a file leads out of the output folder, to a device or to a stream, or forges output.
# The twin of tests/cli/hostile-names.bats, whose folders cannot exist on Windows.
load helpers
load ../cli/hostile

NAMES=('..\up.cu' '..\..\up.cu' 'C:\up.cu' 'Z:up.cu' '\\host\share\up.cu' 'a:stream.cu' nul NUL.cu
	con.x.cu com1.cu COM².cu 'conout$.cu' 'a*?"<>|.cu' .. ...)

setup() {
	common_setup
	mkdir -p deep/er/out
	cd deep/er || return
}

# usage: assert_ordinary_files COUNT. So many were written, all in out/, under names fit for Windows.
assert_ordinary_files() {
	assert_equal "$(find out -type f | wc -l)" "$1"
	assert_equal "$(find ../.. "$WINEPREFIX/drive_c" -maxdepth 3 -name '*.cubin' ! -path '*/out/*')" ''
	run -1 grep -iP '[\\:*?"<>|\x01-\x1f]|[. ]$|^(con|prn|aux|nul|conout\$|com[0-9²]) *(\.|$)' <(ls -A out)
}

@test "the names of sources, which cuobjdump makes into files" {
	for index in "${!NAMES[@]}"; do
		assemble fatbin "input$index" "sm_$((50 + index)),name=${NAMES[index]}"
		(cd out && fatscope cuobjdump -xelf all "../input$index")
	done
	assert_ordinary_files ${#NAMES[@]}
	[ -s out/up.sm_50.cubin ]
	[ -s out/_nul.sm_56.cubin ]
}

@test "the names of members, which extract makes into files" {
	"$PYTHON" - "$FIXTURES/scale.sm_75.cubin" "${NAMES[@]}" <<-'END'
		import sys, tarfile
		with tarfile.open("input.tar", "w") as archive:
		    for name in sys.argv[2:]:
		        archive.add(sys.argv[1], name)
	END
	expect 0 extract -o out input.tar
	assert_ordinary_files ${#NAMES[@]}
}

@test "a thin archive's members are no devices, streams or files of other machines" {
	cp "$FIXTURES/scale.o" a.o:stream
	for name in con 'NUL' '\\.\pipe\x' a.o:stream; do
		printf '!<thin>\n%-48s%-10s`\n' "$name/" 100 >thin.a
		expect 2 thin.a
		assert_equal "$output" ''
	done
	# A path in the form of another machine's, which here leads to a file of this test.
	cp "$FIXTURES/scale.o" a.o
	printf '!<thin>\n%-48s%-10s`\n%-500s%-48s%-10s`\n' // 500 "//?/Z:$PWD/a.o/"$'\n' /0 100 >thin.a
	expect 2 thin.a
	assert_contains "$stderr" 'names another machine or a device'
}

@test "the user's own output is no device or stream" {
	for name in nul 'base:stream'; do
		expect 2 snapshot --force -o "$name" "$FIXTURES/scale.dll"
		expect 2 extract -o "$name" "$FIXTURES/scale.dll"
	done
	assert_equal "$(ls -A)" out
}

@test "escape codes and new lines stay text in every output" {
	mkdir input
	hostile evil-tar input/evil.tar
	hostile evil-zip input/damaged.zip
	for format in text json markdown; do
		for command in "${READING_COMMANDS[@]}"; do
			# shellcheck disable=SC2086
			run fatscope $command --format $format input
			((status <= 4))
			assert_contains "$output" FORGED
			echo "$output" >>printed
		done
	done
	iconv -f UTF-8 -t UTF-8 printed >/dev/null
	run -1 env LC_ALL=C grep -aP '[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2\x80\xae|^FORGED' printed
	assert_equal "$(find ../.. -name '*escaped*' ! -path '*/out/*')" ''
}
