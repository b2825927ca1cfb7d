# Colour, bars and progress belong on a terminal only.
load helpers

export TERM=xterm
ESCAPE=$'\e['

without_colour() {
	# shellcheck disable=SC2001 # a pattern cannot say "any number of"
	output=$(sed $'s/\e\\[[0-9;]*m//g' <<<"$output")
}

@test "a terminal gets colour and bars, and the columns still line up" {
	on_terminal "$FIXTURES/libdemo.so"
	assert_equal "$status" 0
	assert_contains "$output" "$ESCAPE"
	without_colour
	assert_line '^  sm_86       cubin           4  ██████████       all  4.89 KiB'
	assert_line '^  sm_90a      cubin           1  ██▌             some  1.17 KiB'
}

@test "a pipe gets neither, unless --color asks" {
	expect 0 "$FIXTURES/libdemo.so"
	assert_lacks "$output" "$ESCAPE"
	assert_lacks "$output" "█"
	expect 0 --color "$FIXTURES/libdemo.so"
	assert_contains "$output" "$ESCAPE"
}

@test "NO_COLOR, TERM=dumb and --color=never each turn colour off" {
	NO_COLOR=1 on_terminal "$FIXTURES/libdemo.so"
	assert_line sm_35
	assert_lacks "$output" $'\e[0m'
	TERM=dumb on_terminal "$FIXTURES/libdemo.so"
	assert_lacks "$output" "$ESCAPE"
	on_terminal --color=never "$FIXTURES/libdemo.so"
	assert_lacks "$output" $'\e[0m'
}

@test "an empty NO_COLOR means nothing, and --color=always outranks it" {
	NO_COLOR='' on_terminal "$FIXTURES/libdemo.so"
	assert_contains "$output" $'\e[0m'
	NO_COLOR=1 on_terminal --color=always "$FIXTURES/libdemo.so"
	assert_contains "$output" $'\e[0m'
}

@test "JSON has no colour, even when asked" {
	expect 0 --json --color=always "$FIXTURES/libdemo.so"
	assert_json .total.containers 4
}

@test "an ASCII locale gets only ASCII" {
	cp "$FIXTURES/libdemo.so" café.so
	LC_ALL=C on_terminal café.so
	without_colour
	assert_line '^  sm_86 .* 4  ##########  '
	assert_equal "$(LC_ALL=C tr -d '\0-\177' <<<"$output")" ""
}

# The input is held back until the bar has been seen, so nothing here depends on speed.
@test "long work shows progress, which is erased before the result" {
	: >screen
	feed() {
		head -c 8000 "$FIXTURES/libdemo.so"
		for _ in {1..600}; do
			! grep -q reading screen || break
			sleep 0.1
		done
		tail -c +8001 "$FIXTURES/libdemo.so"
	}
	feed | NO_COLOR=1 "$PYTHON" -S "$ROOT/tests/tools/terminal.py" "$FATSCOPE" - >screen
	assert_contains "$(cat screen)" $'\r\e[Kreading '
	assert_contains "$(cat screen)" $'\r\e[K<stdin>\n'
}

@test "there is no progress when stderr is not a terminal" {
	expect 0 - < <(sleep 1 && cat "$FIXTURES/libdemo.so")
	assert_equal "$stderr" ""
}
