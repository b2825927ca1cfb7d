# scripts/check-layers and scripts/check-reach, which `make lint` runs.
load helpers

layers_with() {
	mkdir -p top bottom
	echo '#include "bottom/b.h"' >top/t.c
	printf '#include <stdio.h>\n%s\n' "$1" >bottom/b.c
	run "$ROOT/scripts/check-layers" top bottom
}

@test "includes that point down or sideways pass" {
	layers_with '#include "bottom/b.h"'
	assert_equal "$status" 0
}

@test "an include that points up fails, with its file and line" {
	for include in '#include "top/t.h"' '# include <top/t.h>'; do
		layers_with "$include"
		assert_equal "$status" 1
		assert_equal "$output" "bottom/b.c:2: top/t.h lies above bottom/"
	done
}

@test "a relative include cannot go round the rule" {
	layers_with '#include "bottom/../top/t.h"'
	assert_equal "$status" 1
	assert_contains "$output" "is not named from a layer"
}

# usage: room_with FILE HEADER
room_with() {
	rm -rf top && mkdir -p top/{upper,lower,posix,stray}
	echo "#include \"$2\"" >"$1"
	run "$ROOT/scripts/check-layers" top top/upper top/lower
}

@test "a room includes only the rooms after it, and shares its folder's own files" {
	for pair in upper/a.c:lower/b.h lower/a.c:b.h a.c:upper/b.h posix/a.c:upper/b.h; do
		room_with "top/${pair%:*}" "top/${pair#*:}"
		assert_equal "$status" 0
	done
	room_with top/lower/a.c top/upper/b.h
	assert_equal "$status:$output" '1:top/lower/a.c:1: top/upper/b.h lies above top/lower/'
}

@test "a subfolder that is not named as a room fails" {
	room_with top/stray/a.c top/b.h
	assert_equal "$status" 1
	room_with top/a.c top/stray/b.h
	assert_equal "$status" 1
}

# usage: reach_with FILE CALL. FILE calls that, beside a reader, a judge and a table.
reach_with() {
	mkdir -p {.,out}/{analysis,view,known,base}
	echo 'int open(); int load(void) { return open("x", 0); }' >base/file.c
	echo 'int load(void); int fetch(void) { return load(); }' >base/fetch.c
	echo 'int judge(void) { return 1; }' >analysis/verdict.c
	echo 'int look_up(void) { return 2; }' >known/tables.c
	rm -f {analysis,view}/caller.c
	echo "int $2(void); int caller(void) { return $2(); }" >"$1"
	for file in */*.c; do
		cc -c -o "out/${file%.c}.o" "$file"
	done
	run "$ROOT/scripts/check-reach" out view analysis known base
}

@test "analysis cannot reach a file, even through others" {
	reach_with analysis/caller.c judge
	assert_equal "$status" 0
	reach_with analysis/caller.c fetch
	assert_equal "$status" 1
	assert_equal "$output" 'analysis/caller.c: reaches outside the model: fetch -> load -> open'
}

@test "a view may look up the tables, but not judge" {
	reach_with view/caller.c look_up
	assert_equal "$status" 0
	reach_with view/caller.c judge
	assert_equal "$status" 1
	assert_equal "$output" 'view/caller.c: a view calls judge, of analysis/verdict.c'
}
