#!/usr/bin/env bats
# Random environments, with the real dynamic linker and the real Python as the judges.

load helpers

agree() {
	run "$PYTHON" "$ROOT/tests/tools/$1" "$FATSCOPE" "${SEED:-0}" "${@:2}"
	assert_line "^$2 [a-z]+ agree; [1-9]"
}

@test "a followed program gets the libraries that the linker gives it" {
	[ "$(uname -m)" = x86_64 ] || skip 'the graphs are made for x86-64'
	agree link_graphs.py "$(sampled 40 1400)"
}

@test "so does one in a root and in an image, with a cache" {
	[ "$(uname -m)" = x86_64 ] || skip 'the graphs are made for x86-64'
	[ "$(id -u)" = 0 ] || unshare -r true || skip 'chroot needs root, or user namespaces'
	agree link_graphs.py "$(sampled 25 600)" --system
}

@test "the module that is judged is the one that Python imports" {
	agree site_graphs.py "$(sampled 20 400)"
}
