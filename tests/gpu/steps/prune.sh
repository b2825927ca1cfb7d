# What prune leaves must still run. Only a real driver can show that.
# shellcheck shell=sh disable=SC2154

# usage: test_pruned NAME PRUNE_OPTION CODE... Pruned, it must run if the original does.
test_pruned() {
	name=$1 option=$2 program=$output/programs/$1
	shift 2
	if ! build "$program" "$@"; then
		fail "nvcc cannot build the program $name" "$said"
		return
	fi
	within 60 "$program"
	if [ "$status" != 0 ]; then
		skip "the program $name does not run even before it is pruned: $said"
		return
	fi
	ask prune --gpu "$gpu" "$option" --in-place "$program"
	judge "the program $name is pruned" 0 all '"dropped_entries": [1-9]'
	within 60 env CUDA_CACHE_DISABLE=1 "$program"
	record pruned "$name" "$(rows all | sed -n '$p')"
	judge "the program $name launches its kernel after pruning" 0 all '^ran$'
}

test_pruned_programs() {
	if [ "$origin" != hardware ] || [ -z "$nvcc" ] || [ -z "${own:-}" ]; then
		skip 'pruned programs: they need a real GPU, and an nvcc that knows it'
		return
	fi
	all=sm_$foreign,sm_$own,compute_$oldest
	test_pruned pruned --verbose "$all"
	test_pruned pruned-and-compressed --compress "$all"
	test_pruned pruned-to-ptx --verbose "$with_ptx"
	test_pruned pruned-link --verbose "$all" "$all"
	test_pruned pruned-link-to-ptx --verbose "$with_ptx" "$with_ptx"
}

# The copy stands before the original on Python's path, with links to its neighbours, which its
# libraries look for beside themselves.
test_pruned_torch() {
	if [ "$origin" != hardware ] || [ -z "$torch" ] || ! copy=$(mktemp -d); then
		skip 'pruned PyTorch: it needs a real GPU, and a Python that has it'
		return
	fi
	within 120 "$python" tests/gpu/programs/work.py
	wanted=$(rows all | sed -n 's/^result //p')
	ask prune --gpu "$gpu" -o "$copy/torch" "$torch"
	judge 'PyTorch is pruned' 0 all '"dropped_entries": [1-9]'
	ln -s "$torch/../nvidia" "$copy/nvidia"
	within 120 env PYTHONPATH="$copy" "$python" tests/gpu/programs/work.py
	record pruned torch "$(rows all | sed -n '$p')"
	judge 'pruned PyTorch computes what the original does' 0 all "^from $copy/" all "^result ${wanted:-?}\$"
	rm -rf "$copy"
}
