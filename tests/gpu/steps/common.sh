# Asking, judging and recording, for ../run. ../replay.py describes the recording.
# shellcheck shell=sh disable=SC2154,SC2034

passed=0 failed=0 skipped=0
recording=$output/recording.tsv
deadline=$(($(date +%s) + ${GPU_TEST_SECONDS:-450}))
OUT_OF_TIME=124

seconds_left() {
	echo $((deadline - $(date +%s)))
}

# usage: within SECONDS COMMAND... Sets $said and $status. It never runs past the deadline.
within() {
	seconds=$(seconds_left)
	[ "$1" -ge "$seconds" ] || seconds=$1
	shift
	said='no time was left' status=$OUT_OF_TIME
	[ "$seconds" -gt 0 ] || return 0
	said=$(timeout -k 10 "$seconds" "$@" 2>&1 </dev/null)
	status=$?
}

ask() {
	within 60 "$fatscope" "$@" --json
}

# fatscope writes each result and each probe on a line of its own.
rows() {
	case $1 in
	results) printf '%s\n' "$said" | grep '^ *{"path": .*"status"' ;;
	probes) printf '%s\n' "$said" | grep '^ *{"target": ' ;;
	all) printf '%s\n' "$said" ;;
	esac
}

verdict() {
	rows all | sed -n 's/^  "verdict": "\([a-z]*\)".*/\1/p'
}

# usage: record KIND FIELD...
record() {
	(IFS='	' && printf '%s\n' "$*") >>"$recording"
}

# usage: record_lines KIND. One for each line of the input.
record_lines() {
	sed "s/^/$1	/" >>"$recording"
}

# Less fatscope's own prose, which is no answer of the driver's.
answers() {
	rows "$1" | sed 's/^ *//; s/,$//; s/ "reason": .* "error": / "error": /
		s/ "cure": .* "seconds": / "seconds": /; s/ "decoded_bytes": .* "predicted": / "predicted": /'
}

# usage: record_answers ARGUMENT... Of the last run of jit, which had those arguments.
record_answers() {
	record jit "$@"
	answers results | record_lines result
	answers probes | record_lines probe
}

# The same for a file outside the tree. Its folder means nothing on another machine.
record_answers_elsewhere() {
	record jit-elsewhere "$@"
	answers results | sed 's|^{"path": "[^"]*/|{"path": "|' | record_lines result
}

# For inputs that are in the tree, so that the question can be asked again.
ask_jit() {
	ask jit "$@"
	record_answers "$@"
}

# After a run of jit that reached the GPU.
begin_recording() {
	tester=$(rows all | sed -n 's/^ *"tester": \(.*\),$/\1/p')
	gpu=$(echo "$tester" | sed 's/^{"gpu": "\([0-9.]*\)".*/\1/')
	case $tester in
	*'TEST DOUBLE'*) origin='test double' ;;
	*) origin=hardware ;;
	esac
	: >"$recording"
	record fatscope-gpu-recording 1
	record origin "$origin"
	record fatscope "$("$fatscope" --version)"
	record tester "$tester"
	[ "$origin" != hardware ] ||
		sed -n 1p /proc/driver/nvidia/version 2>/dev/null | record_lines driver
	echo "$("$fatscope" --version) at $fatscope, on $origin"
	echo "$tester" | sed 's/["{}]//g'
}

show_answers() {
	{ answers results && answers probes | sed 's/^{/probe, /'; } | sed 's/^{"path": "\([^"]*\/\)*//
		s/ "[a-z_]*": \(null\|""\),*//g; s/ "seconds": [0-9.]*,*//; s/,*}$//; s/"//g; s/^/     /'
}

pass() {
	passed=$((passed + 1))
	echo "PASS $1"
}

# usage: fail TITLE DETAILS
fail() {
	failed=$((failed + 1))
	printf 'FAIL %s\n%s\n' "$1" "$2"
	record failed "$1"
}

skip() {
	skipped=$((skipped + 1))
	echo "SKIP $1"
	record skipped "$1"
}

# usage: judge TITLE STATUSES [results|probes|all PATTERN]...
# The last run must have ended with one of the statuses, and each pattern must match a row.
judge() {
	title=$1 faults=
	case " $2 " in
	*" $status "*) ;;
	*) faults=" exit status $status, not $2;" ;;
	esac
	shift 2
	while [ $# -gt 0 ]; do
		rows "$1" | grep -q -- "$2" || faults="$faults $1 lack $2;"
		shift 2
	done
	if [ -z "$faults" ]; then
		pass "$title"
		show_answers
	else
		fail "$title:$faults" "$said"
	fi
}

# usage: judge_containers TITLE [results|probes|all PATTERN]...
# The driver must have answered for every container, and as predicted.
judge_containers() {
	title=$1
	shift
	if rows results | grep -q '"cause": "\(driver_error\|out_of_memory\|unclear_link\)"'; then
		fail "$title: a container could not be judged" "$said"
		return
	fi
	judge "$title" '0 1 4' all '"disagreements": 0,' results '"predicted": "' \
		all '"timeout": 0, "crashed": 0, "not_reached": 0' "$@"
}

# usage: judge_verdict NAME FILE WITNESS STATUS
# check must end with the status, 0 or 1, that the witness has shown to be right.
judge_verdict() {
	ask check "$2"
	case $4:$(verdict) in
	[01]:uncertain) skip "check is uncertain of $1, and so claims nothing" ;;
	[01]:*) judge "check says '$(verdict)' of $1, and $3 agrees" "$4" all '"gpu": "[0-9]' ;;
	*) fail "$3 gave no answer for $1" "exit status $4" ;;
	esac
}
