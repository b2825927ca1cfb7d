#!/usr/bin/env bats
# The scoring of `make ecosystem-test`, on one small wheel that is already in the cache.

load helpers

# The wheel is native on 8.0, jit on 9.0, uncertain on 8.7, partial on 7.5 and none on 6.1.
setup() {
	common_setup
	assemble fatbin kernels 'sm_75 sm_80 compute_90' 'sm_80 compute_90'
	assemble elf demo/_C.so .nv_fatbin=kernels
	mkdir -p cache/pypi-demo-1.0
	zip -qr cache/pypi-demo-1.0/demo-1.0-py3-none-any.whl demo
}

# usage: table FILE SUPPORTED UNSUPPORTED
table() {
	printf '%s\t%s\t%s\t%s\t%s\t%s\n' source spec python supported unsupported evidence \
		pypi demo==1.0 3.12 "$2" "$3" 'its targets' >"$1"
}

ecosystem() {
	PIP_NO_INDEX=1 "$PYTHON" "$ROOT/tests/ecosystem/ecosystem.py" --cache cache --program "$FATSCOPE" "$@"
}

@test "native and jit are a yes, and each answer that is not right is named" {
	table labels.tsv '8.0 9.0 7.5' '6.1 8.7'
	run -0 ecosystem score --least-yes 2 --most-uncertain 1 labels.tsv
	assert_line '^  supported: 2 yes, 0 uncertain, 1 partial, 0 none$'
	assert_line '^  unsupported: 0 yes, 1 uncertain, 0 partial, 1 none$'
	assert_equal "$(grep ' on [0-9]' <<<"$output")" '  demo==1.0 on 7.5: supported, but partial
  demo==1.0 on 8.7: unsupported, but uncertain'
}

@test "too few yeses fail, and so do too many doubts" {
	table labels.tsv '8.0 9.0 7.5' '6.1 8.7'
	run -1 ecosystem score --least-yes 3 labels.tsv
	assert_line 'FAIL  2 supported yes'
	run -1 ecosystem score --most-uncertain 0 labels.tsv
	assert_line 'FAIL  1 unsupported uncertain'
}

@test "a wrong yes or a supported none fails any table, and later tables are still reported" {
	table wrong-yes.tsv 8.0 9.0
	table wrong-none.tsv 6.1 ''
	table sound.tsv 8.0 7.5
	run -1 ecosystem score wrong-yes.tsv wrong-none.tsv sound.tsv
	assert_equal "$(grep -oE 'PASS|FAIL  1 [a-z ]+' <<<"$output")" 'FAIL  1 unsupported yes
FAIL  1 supported none
PASS'
}

@test "a package that is damaged or missing is not scored" {
	table labels.tsv '' 6.1
	truncate -s 300 cache/*/*.whl
	run -1 ecosystem score labels.tsv
	assert_contains "$output" 'ended with status 2'
	rm cache/*/*.whl
	run -1 ecosystem score labels.tsv
	assert_contains "$output" 'is not in cache/pypi-demo-1.0'
}

@test "a GPU cannot have both labels" {
	table labels.tsv 8.0 8.0
	run -1 ecosystem score labels.tsv
	assert_contains "$output" 'one label for each GPU'
}

@test "a package in the cache is not fetched again" {
	table labels.tsv 8.0 ''
	run -0 ecosystem fetch labels.tsv
	assert_equal "$output" ''
}
