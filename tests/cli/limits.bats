# Each limit is refused, and no count in a file costs more than linear time, with 256 MiB of memory.
# Nothing is timed: the cap on CPU time is many times what a run needs.
# shellcheck disable=SC2154
load helpers
load hostile

is_sanitized() {
	grep -qE '__[at]san_init' "$FATSCOPE"
}

# A sanitizer maps terabytes and is slow, so it gets only a looser guard against hangs.
confined() (
	if is_sanitized; then
		ulimit -t 300
	else
		ulimit -t 20 -d $((256 * 1024))
	fi
	exec "$FATSCOPE" "$@"
)

# usage: refused MESSAGE ARGUMENT...
refused() {
	run -2 --separate-stderr confined "${@:2}"
	assert_contains "$stderr" "$1"
	assert_lacks "$stderr" "out of memory"
}

# usage: survives RECIPE [ARGUMENT]... Every command reads the input and answers yes or no, within
# the caps. extract reads it too, but is kept from writing. A quick run takes every fourth command.
survives() {
	local command status turn=$BATS_TEST_NUMBER
	hostile "$1" input "${@:2}"
	touch out
	for command in "${READING_COMMANDS[@]}"; do
		status=0
		((turn++ % $(sampled 4 1) == 0)) || continue
		# shellcheck disable=SC2086
		confined $command -j2 input >/dev/null 2>errors || status=$?
		if [[ $command == extract* ]]; then
			[[ $status == 2 && $(<errors) == 'fatscope: out: '* && $(wc -l <errors) == 1 ]]
		else
			((status <= 1))
		fi || complain "$command on $1: status $status" "$(tail -n 30 errors)" || return
	done
}

# usage: finds COUNT FILTER COMMAND. jq's FILTER yields that many items of the command's JSON.
finds() {
	confined "$3" --json input >found.json
	assert_equal "$(jq "[$2] | length" found.json)" "$1"
}

repeated() {
	local spaces
	printf -v spaces '%*s' "$2" ''
	echo "${spaces// /$1}"
}

@test "an entry of 2 GiB is refused before it is decoded" {
	hostile large-entry input
	refused --max-entry-size list input
	refused --max-entry-size extract -o out input
	refused --max-entry-size check --gpu 7.5 - <input
	run -0 confined list --max-entry-size 3G input
}

@test "an entry that claims 1 MiB and holds 8 GiB stops at its claim" {
	hostile understated-entry input
	refused "zstd data is not valid" extract -o out input
	assert_equal "$(ls -A out)" ""
}

@test "a cpio header's claim of a long name or link is not held in memory" {
	hostile overstated-cpio input name
	truncate -s 300M input
	refused "a header runs on for over 16 MiB" list input
	assert_contains "$output" compute_75
	hostile overstated-cpio input link
	truncate -s 300M input
	refused "cannot unpack" list input
}

@test "a cpio member longer than the bound on headers is read or skipped whole" {
	cp "$FIXTURES/scale.sm_75.cubin" last.cubin
	truncate -s 40M first
	bsdtar -cf input --format newc first last.cubin
	finds 1 '.files[]' list
	run -0 confined list --exclude first - <input
	assert_contains "$output" sm_75
}

@test "a bare file over the limit on entries is refused from a file and a pipe" {
	refused --max-entry-size list --max-entry-size 1K "$FIXTURES/scale.sm_75.cubin"
	refused --max-entry-size list --max-entry-size 1K - <"$FIXTURES/scale.sm_75.cubin"
}

@test "packages nest 8 deep and no deeper" {
	hostile nested eight 8
	hostile nested nine 9
	hostile nested very-deep 2000
	run -0 confined list eight
	refused --max-depth list nine
	run -0 confined list --max-depth 9 nine
	refused --max-depth list --max-depth 200 - <very-deep
}

@test "a member that expands without end is refused" {
	for recipe in zstd-bomb gzip-bomb sparse-tar; do
		hostile $recipe input
		refused --max-expansion list input
	done
}

@test "so are many members that each stay under the limit" {
	hostile many-small-bombs input
	refused --max-expansion list - <input
}

@test "more containers than memory holds are an ordinary error" {
	! is_sanitized || skip "a sanitizer's memory cannot be capped"
	hostile container-bomb input
	run -2 confined list input
	assert_equal "$output" "fatscope: out of memory"
}

@test "names over the demangler's limits are shown as they are stored" {
	for case in long-name:mangled expanding-name:demangled expanding-pack:demangled; do
		hostile "${case%:*}" input
		run --separate-stderr confined kernels input
		assert_contains "$output" _Z1f
		assert_contains "$stderr" "--max-${case#*:}"
	done
}

@test "names nearly as deep as the demangler prints are demangled" {
	survives deep-name 1000 500
	run -0 --separate-stderr confined kernels --json input
	assert_json '.files[0].kernels[].demangled' \
		"f(int$(repeated '*' 1000))"$'\n'"f($(repeated 'a<' 500)int>$(repeated ' >' 499))"
}

@test "the deepest names within the limits fit on the stack, and are shown as they are stored" {
	survives deep-name
	run -0 --separate-stderr confined kernels --json input
	assert_json '[.files[0].kernels[] | [(.name | length), .demangled == .name]]' '[[15995,true],[15965,true]]'
}

@test "targets that no toolkit has are bounded" {
	hostile many-targets input
	for command in "${READING_COMMANDS[@]}"; do
		# shellcheck disable=SC2086
		refused "targets that no toolkit has" $command -j2 input
	done
	run -1 survives many-targets
}

@test "symbols that share one function's code are bounded" {
	hostile many-aliases input
	refused "far larger than the file" list input
}

@test "50,000 containers" {
	survives many-containers
	finds 50000 '.files[].entries[]' list
}

@test "50,000 entries with one target" {
	survives many-entries
	finds 50000 '.files[].entries[]' list
}

@test "10,000 members with one name" {
	survives many-members
	finds 10000 '.files[].entries[]' list
}

@test "50,000 sections" {
	survives many-sections
	finds 50000 '.files[].entries[]' list
}

@test "100,000 kernels" {
	survives many-kernels
	finds 100000 '.files[].kernels[]' kernels
}

@test "4,000 needed libraries and 65,000 segments" {
	survives many-libraries
	finds 1 '.files[].entries[]' list
}
