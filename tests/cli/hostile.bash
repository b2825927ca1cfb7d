# For the tests that give fatscope hostile input or a hostile machine.
# shellcheck shell=bash

# Writes a file from a recipe of tests/tools/hostile.py.
hostile() {
	"$PYTHON" -S "$ROOT/tests/tools/hostile.py" "$@"
}

# Every way to read one input, as words that take its path last. What they write goes into out/.
# shellcheck disable=SC2034
READING_COMMANDS=(
	'summary'
	'list'
	'list --deep'
	'verify --arch 7.5'
	'check --gpu 8.6 --gpu 6.0'
	'extract -v --force -o out'
	'kernels'
	'kernels --names'
	'size --by file --drop 8.0'
	'size --by file --under 1G'
	'size --by template'
	'size --duplicates'
	'size --by section'
	'dump --ptx'
	'dump --headers'
	'dump --elf'
	"diff --kernels -v $FIXTURES/libdemo.so"
	"diff --by template $FIXTURES/libdemo.so"
)
