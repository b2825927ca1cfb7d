# The PyTorch of this machine, if it has one. It is read, never imported.
# shellcheck shell=sh disable=SC2154

SAMPLE=20

# usage: sample_library FILE SECONDS. When its time is up, jit gives the results so far.
sample_library() {
	within "$2" "$fatscope" jit --json --containers --sample $SAMPLE "$1"
	record_answers_elsewhere --containers --sample $SAMPLE "${1##*/}"
	count=$(rows results | grep -c '"agrees": \(true\|false\)')
	compared=$((compared + count))
	case $1 in
	"$torch"/lib/*) refused=$((refused + $(rows results | grep -c '"status": "failed"'))) ;;
	esac
	if rows all | grep -q '"agrees": false\|"status": "crashed"\|"stopped": "trouble"'; then
		fail "${1##*/}: the driver does not do as predicted" \
			"$(rows all | grep '"agrees": false\|"status": "crashed"\|"trouble"')"
	elif [ "$count" = 0 ]; then
		skip "${1##*/}: no container was compared within $2 s (exit status $status)"
	else
		pass "${1##*/}: the driver does as predicted for $count containers"
	fi
}

# Each gets an equal share of the time that is left.
sample_libraries() {
	end=$(($(date +%s) + ${GPU_TEST_TORCH_SECONDS:-180}))
	[ "$end" -le "$deadline" ] || end=$deadline
	echo "Sampling up to $SAMPLE containers from each of $# libraries, for $((end - $(date +%s))) s at most."
	while [ $# -gt 0 ]; do
		sample_library "$1" $(((end - $(date +%s)) / $#))
		shift
	done
}

test_torch() {
	python=${GPU_TEST_PYTHON-python3} torch='' compared=0 refused=0
	if [ -n "$python" ]; then
		within 30 "$python" -c 'import importlib.util as u; print(u.find_spec("torch").origin)'
		torch=$(rows all | sed -n 's|^\(/.*\)/__init__\.py$|\1|p')
	fi
	if [ -z "$torch" ]; then
		skip 'PyTorch: there is no Python that has it'
		return
	fi
	ask check "$torch"
	by_check=$status torch_verdict=$(verdict)
	if [ "$status" = 3 ]; then
		skip "PyTorch: $torch has no CUDA code"
		return
	fi
	record torch "$(sed -n "s/^__version__ = .\(.*\).$/\1/p" "$torch/version.py")" "$torch_verdict"

	# Its own come last, and so get the time that NVIDIA's did not use.
	set --
	for library in "$torch"/../nvidia/*/lib/*.so* "$torch"/lib/*.so*; do
		[ -f "$library" ] && [ ! -L "$library" ] && ask summary "$library" &&
			[ "$status" = 0 ] && set -- "$@" "$library"
	done
	sample_libraries "$@"

	title="check says '$torch_verdict' of PyTorch, and the driver refused $refused of its sampled containers"
	if [ -z "$torch_verdict" ] || [ "$compared" = 0 ]; then
		fail "$title" "check exited with $by_check, and $compared containers were compared"
	elif [ "$by_check" = 0 ] && [ "$refused" != 0 ]; then
		fail "$title" 'that is a wrong yes'
	elif [ "$by_check" != 0 ] && [ "$refused" = 0 ]; then
		skip "$title: a sample cannot show that to be right"
	else
		pass "$title"
	fi
}
