# Real programs, linked with the CUDA runtime. Whether they run is the ground truth for check.
# shellcheck shell=sh disable=SC2154

find_nvcc() {
	for candidate in nvcc "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc"; do
		command -v "$candidate" && return
	done
}

# Of the targets that nvcc knows: $own, if the GPU's is one; the $oldest; and a $foreign one, whose
# cubins cannot serve the GPU.
choose_targets() {
	own='' oldest='' foreign=''
	within 30 "$nvcc" --list-gpu-code
	for sm in $(rows all | sed -n 's/^sm_\([0-9]*\)$/\1/p' | sort -n); do
		oldest=${oldest:-$sm}
		[ "$sm" != "${gpu%.*}${gpu#*.}" ] || own=$sm
		[ $((sm / 10)) = "${gpu%.*}" ] || foreign=${foreign:-$sm}
	done
	[ -n "$foreign" ]
}

compile() {
	code=$1
	shift
	within 90 "$nvcc" "-gencode=arch=compute_$oldest,code=[$code]" "$@"
	[ "$status" = 0 ]
}

# usage: build PROGRAM CODE [CODE [CODE]]
# With a second, for its other input, it is device-linked: for the third, or else for the first.
build() {
	if [ $# = 2 ]; then
		compile "$2" -o "$1" tests/gpu/programs/launch.cu
		return
	fi
	compile "$2" -rdc=true -DSEPARATE -c -o "$1-launch.o" tests/gpu/programs/launch.cu &&
		compile "$3" -rdc=true -c -o "$1-value.o" tests/gpu/programs/value.cu &&
		compile "${4:-$2}" -o "$1" "$1-launch.o" "$1-value.o"
}

# The programs hold NVIDIA's runtime, so only their snapshots can be kept.
record_program() {
	record program "$1" "$2" "$(rows all | sed -n '$p')"
	(cd "$output/programs" && "$fatscope" snapshot -o "$1.snapshot" "$1" >/dev/null 2>&1) &&
		record_lines snapshot <"$output/programs/$1.snapshot"
}

run_program() {
	# The runner may have arguments.
	# shellcheck disable=SC2086
	within 60 ${GPU_TEST_RUNNER:-} "$program"
	case $status:$(rows all | sed -n '$p') in
	0:ran) outcome=ran truth=0 ;;
	1:refused*) outcome=refused truth=1 ;;
	*)
		fail "the program $name neither ran nor was refused (exit status $status)" "$said"
		return
		;;
	esac
	echo "     $name: $said"
	record_program "$name" "$outcome"
	# jit loads no CUDA runtime, so it cannot see that the driver is too old for one.
	case $said in *'(35)') by_jit=$truth ;; esac
	[ "$expected:$outcome" != refused:ran ] || fail "the program $name must not run" "$said"
	judge_verdict "the program $name" "$program" 'its run' "$truth"
	[ "$by_jit" = "$truth" ] || fail "jit exits with $by_jit for the program $name" "$outcome"
}

# usage: test_program NAME any|refused CODE...
# None is sure to run: the driver may be older than the toolkit.
test_program() {
	name=$1 expected=$2 program=$output/programs/$1
	shift 2
	if ! build "$program" "$@"; then
		fail "nvcc cannot build the program $name" "$said"
		return
	fi
	ask jit --containers "$program"
	by_jit=$status
	record_answers_elsewhere --containers "$name"
	judge_containers "the program $name: the driver does as predicted"
	if [ "$origin" = hardware ] || [ -n "${GPU_TEST_RUNNER:-}" ]; then
		run_program
	else
		skip "running the program $name: the CUDA runtime cannot use the test double"
	fi
}

# usage: test_variable NAME PROGRAM. With it set, check must still say what a run shows.
test_variable() {
	[ -x "$output/programs/$2" ] || return 0
	export "$1=1"
	within 60 "$output/programs/$2"
	record variable "$1" "$2" cached "$(rows all | sed -n '$p')"
	# What an earlier run has left in the cache needs no compiling.
	within 60 env CUDA_CACHE_DISABLE=1 "$output/programs/$2"
	record variable "$1" "$2" uncached "$(rows all | sed -n '$p')"
	judge_verdict "the program $2 under $1" "$output/programs/$2" 'its run' "$status"
	unset "$1"
}

test_programs() {
	nvcc=${GPU_TEST_NVCC-$(find_nvcc)}
	if [ -z "$nvcc" ]; then
		skip 'real programs: there is no nvcc'
		return
	fi
	if ! choose_targets; then
		skip "real programs: $nvcc does not list its targets"
		return
	fi
	mkdir -p "$output/programs"
	within 30 "$nvcc" --version
	rows all | grep release | record_lines nvcc
	if [ -n "$own" ]; then
		test_program plain any "sm_$own"
		test_program linked any "sm_$own" "sm_$own"
		test_program left-out-of-link refused "sm_$foreign" "sm_$own" "sm_$own"
	else
		skip "programs with a cubin for this GPU: $nvcc does not know it"
	fi
	with_ptx=sm_$foreign,compute_$oldest
	test_program ptx-only any "compute_$oldest"
	test_program linked-with-ptx any "$with_ptx" "$with_ptx"
	test_program linked-with-some-ptx refused "$with_ptx" "sm_$foreign"
	test_program linked-without-ptx refused "sm_$foreign" "sm_$foreign"
	test_program other-gpu refused "sm_$foreign"
	[ "$origin" = hardware ] || return 0
	for variable in CUDA_DISABLE_PTX_JIT CUDA_DISABLE_JIT CUDA_FORCE_PTX_JIT CUDA_FORCE_JIT; do
		for subject in plain ptx-only linked-with-ptx; do
			test_variable $variable $subject
		done
	done
}
