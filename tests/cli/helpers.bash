# Shared by the .bats files. Each test starts in an empty directory of its own.
# shellcheck shell=bash
# bats' `run` sets status, output and stderr.
# shellcheck disable=SC2154

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
: "${BUILD_DIR:=$ROOT/build}" "${FATSCOPE:=$BUILD_DIR/fatscope}" "${FIXTURES:=$ROOT/fixtures}"
PYTHON=/usr/bin/python3
export ROOT BUILD_DIR FATSCOPE FIXTURES PYTHON LC_ALL=C.UTF-8 PYTHONDONTWRITEBYTECODE=1
unset NO_COLOR COLUMNS

# A file that defines its own setup calls common_setup first.
common_setup() {
	if [ -n "${POSIX_ONLY-}" ] &&
		grep -qxF "${BATS_TEST_FILENAME##*/}: $BATS_TEST_DESCRIPTION" "$POSIX_ONLY"; then
		skip 'needs POSIX'
	fi
	mkdir "$BATS_TEST_TMPDIR/work" && cd "$BATS_TEST_TMPDIR/work" || return
}

setup() {
	common_setup
}

fatscope() {
	"$FATSCOPE" "$@"
}

# Builds fatbins and ELF files from fixture payloads; see tests/tools/assemble.py.
assemble() {
	"$PYTHON" -S "$ROOT/tests/tools/assemble.py" "$@"
}

# usage: expect STATUS ARGUMENT...
# Runs fatscope, keeping $output and $stderr apart, and checks its exit status.
expect() {
	local wanted=$1
	shift
	last_call=$*
	run --separate-stderr "$FATSCOPE" "$@"
	[ "$status" = "$wanted" ] ||
		complain "fatscope $*: status $status, not $wanted" "$output" "$stderr"
}

# Adds what the last `expect` printed to this test's transcript, which is compared when the test
# ends. Wording belongs there, and not in assertions: `make transcripts` renews it.
transcribe() {
	printf '%s\n' "\$ fatscope $last_call" "$output" ${stderr:+"-- standard error:" "$stderr"} '' |
		sed -E "s|$BATS_TEST_TMPDIR/work|WORK|g; s|$BATS_TEST_TMPDIR|TMP|g; s|$FIXTURES|FIXTURES|g; s|$BUILD_DIR|BUILD|g
			s|127\.0\.0\.1:[0-9]+|HOST|g; s|([pP]ython ?3)\.[0-9]+|\1.N|g; s|([^ ])  +|\1  |g" >>"$BATS_TEST_TMPDIR/transcript"
}

# fatscope.exe has other paths; tests/windows/same-output.bats compares its words.
teardown() {
	[ ! -f "$BATS_TEST_TMPDIR/servers" ] || xargs kill <"$BATS_TEST_TMPDIR/servers"
	[ -f "$BATS_TEST_TMPDIR/transcript" ] && [ -n "${BATS_TEST_COMPLETED-}" ] && [ -z "${POSIX_ONLY-}" ] || return 0
	local name=${BATS_TEST_DESCRIPTION//[^a-zA-Z0-9]/-} kept
	kept=$ROOT/tests/transcripts/$(basename "$BATS_TEST_FILENAME" .bats)/${name:0:60}.txt
	[ -z "${RENEW_TRANSCRIPTS-}" ] || install -D -m 644 "$BATS_TEST_TMPDIR/transcript" "$kept"
	diff -u "$kept" "$BATS_TEST_TMPDIR/transcript" || complain "If that is meant, run 'make transcripts'."
}

# usage: sampled QUICK EXHAUSTIVE. Prints the second under `make release-test`, and else the first.
sampled() {
	if [ -n "${EXHAUSTIVE-}" ]; then echo "$2"; else echo "$1"; fi
}

complain() {
	printf '%s\n' "$@" >&2
	return 1
}

assert_equal() {
	[ "$1" = "$2" ] || complain "got:" "$1" "wanted:" "$2"
}

assert_contains() {
	[[ $1 == *"$2"* ]] || complain "'$2' is not in:" "$1"
}

assert_lacks() {
	[[ $1 != *"$2"* ]] || complain "'$2' is in:" "$1"
}

# usage: assert_line REGEX. Some line of $output matches it.
assert_line() {
	grep -qE -- "$1" <<<"$output" || complain "no line matches '$1' in:" "$output"
}

# usage: assert_json FILTER VALUE. jq's compact, raw result on $output is VALUE.
assert_json() {
	local result
	result=$(jq -cr "$1" <<<"$output") && assert_equal "$result" "$2"
}

# usage: poke FILE OFFSET BYTES. Overwrites in place; BYTES is as for printf's %b.
poke() {
	printf '%b' "$3" | dd of="$1" bs=1 seek=$(($2)) conv=notrunc status=none
}

# usage: on_terminal ARGUMENT... Runs fatscope on a terminal; $output has both of its streams.
on_terminal() {
	run "$PYTHON" -S "$ROOT/tests/tools/terminal.py" "$FATSCOPE" "$@"
}

# The targets of the first file in a summary's JSON, and the paths of all files, for assert_json.
export TARGETS='[.files[0].targets[].target] | join(" ")' PATHS='[.files[].path] | join(" ")'

# Makes `import fatscope` work, with the program under test.
install_package() {
	mkdir -p installed/bin
	cp -r "$ROOT/python/fatscope" installed && ln -s "$FATSCOPE" installed/bin/fatscope
	export PYTHONPATH=$PWD/installed
}
