# Builds and questions for the tests of verdicts.
# shellcheck shell=bash

# usage: verdict WANTED ARGUMENT... Checks the exit status that goes with the verdict too.
verdict() {
	local -A statuses=([native]=0 [jit]=0 [uncertain]=4 [partial]=1 [none]=1)
	local wanted=$1
	shift
	expect "${statuses[$wanted]}" check --json "$@"
	assert_json .verdict "$wanted"
}

# usage: library PATH CONTAINER...
library() {
	local path=$1
	shift
	mkdir -p "$(dirname "$path")"
	assemble fatbin code "$@"
	assemble elf "$path" .nv_fatbin=code
	rm code
}

# usage: linked OUTPUT LINKED INPUT... Each argument after the first is a container.
linked() {
	assemble fatbin image "$2"
	assemble fatbin inputs "${@:3}"
	assemble elf "$1" .nv_fatbin=image __nv_relfatbin=inputs
}

# usage: package FOLDER. Makes it a Python package.
package() {
	mkdir -p "$1" && touch "$1/__init__.py"
}

# usage: cubin_of NAME. Writes the file NAME: a cubin whose kernel has that name, of five letters.
cubin_of() {
	LC_ALL=C sed "s/scale/$1/g" "$FIXTURES/scale.sm_75.abi7.cubin" >"$1"
}
