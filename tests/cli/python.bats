#!/usr/bin/env bats
# `import fatscope`, around the program under test. tests/dist has the real wheel.

load helpers

setup() {
	common_setup
	install_package
	cp "$FIXTURES"/{libdemo.so,libdemo-next.so,cpu-only.so,lz4.fatbin} .
}

@test "the package works, and its results fit the schemas" {
	"$PYTHON" -B "$ROOT/tests/python/test_package.py"
	for command in check verify diff summary kernels size prune; do
		"$PYTHON" "$ROOT/tests/tools/validate.py" $command $command.json
	done
	[ -e installed/fatscope/py.typed ]
}

@test "python -m fatscope imports nothing from the current folder" {
	for module in json csv subprocess typing signal __future__; do
		echo 'open("was-run", "w")' >$module.py
	done
	run -0 "$PYTHON" -m fatscope libdemo.so
	[ ! -e was-run ]
}

@test "another program that is run with -m keeps its path" {
	mkdir mine && echo 'import fatscope' >mine/__init__.py && echo 'import beside' >mine/__main__.py && touch beside.py
	"$PYTHON" -m mine
}
