#!/usr/bin/env bats
# What was written against a release keeps working, and what was stored with it still opens.
# Each release has a folder in tests/released/, which is never edited.

load helpers

promises() {
	"$PYTHON" -S "$ROOT/tests/released/promises.py" "$@"
}

every_release_keeps() {
	local release
	for release in "$ROOT"/tests/released/[0-9]*/; do
		promises "$1" "$release"
	done
}

# usage: pretend TABLE ROW... Makes past/, a release whose TABLE has only these rows. Commas are tabs.
pretend() {
	[ -d past ] || cp -R "$ROOT/tests/released/0.1.0" past
	printf '%s\n' "${@:2}" | tr , '\t' >"past/$1.tsv"
}

@test "released commands take their flags as they did" { every_release_keeps flags; }
@test "released calls keep their exit statuses, and their JSON keys and types" { every_release_keeps calls; }
@test "released make targets are still there" { every_release_keeps make-targets; }
@test "released snapshots stand in for their builds" { every_release_keeps snapshots; }

@test "a lost command or flag is noticed, and so is a change in what a flag takes" {
	pretend flags 'gone,--help,no-value,-' 'list,--gone,no-value,-' 'list,-Z,value,x' \
		'list,--deep,value,x' 'check,--gpu,no-value,-' 'list,--format,value,json|gone' \
		'list,--format,optional-value,json' 'list,-j,value,2'
	run -1 promises flags past
	assert_equal "$(grep -c '^past: ' <<<"$output")" 7
	assert_lacks "$output" 'list -j'
}

@test "another exit status is noticed, and so is a lost or retyped key" {
	pretend calls '1,summary --json libdemo.so'
	pretend json-keys 'summary,.files[].gone,null' 'summary,.files[].containers,string' \
		'summary,.files[].path,string'
	run -1 promises calls past
	assert_equal "$output" "past: summary --json libdemo.so: status was 1, is 0
past: summary --json .files[].gone: was null, is lost
past: summary --json .files[].containers: was string, is number"
}

@test "a lost make target is noticed" {
	pretend make-targets test gone
	run -1 promises make-targets past
	assert_equal "$output" 'past: make gone: lost'
}

@test "a snapshot that is unlike its build, or is refused, is noticed" {
	pretend snapshots 'kernels,libdemo.so,--kernels libdemo.so' 'wheel,demo.whl,demo.whl' \
		'static,libscale.a,--kernels libscale.a'
	cp past/inputs/libdemo-next.so past/inputs/libdemo.so
	sed -i '1s/ 1$/ 999/' past/snapshots/wheel.snapshot
	run -1 promises snapshots past
	assert_equal "$(sed -n 's/^past: snapshot \([a-z]*: [a-z]*\) .*/\1/p' <<<"$output" | xargs)" \
		'kernels: list kernels: summary kernels: kernels kernels: diff wheel: list wheel: summary wheel: diff'
}

@test "a frozen release is never written again" {
	mkdir "$(<"$ROOT/VERSION")"
	run -1 promises freeze "$(<"$ROOT/VERSION")"
	assert_equal "$(find . -type f)" ''
}
