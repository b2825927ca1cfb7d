#!/usr/bin/env bats
# The report as a file. tests/browser/ has what a browser makes of it.
# shellcheck disable=SC2154

load helpers

# Sets $output to the data of a page.
read_data() {
	output=$(sed -n '/^<script id="report"/,/^<\/script>/{//!p}' "$1")
}

@test "it is one page, the same each time, that names nothing to fetch" {
	expect 0 report -o a.html "$FIXTURES/libdemo.so"
	assert_line '^Wrote a\.html \([0-9.]+ KiB\)$'
	fatscope report -j1 -o - "$FIXTURES/libdemo.so" | cmp - a.html
	run -1 grep -E 'https?:|src=|url\(|@import|/\* (style|scripts) \*/' a.html
	grep -q "default-src 'none'" a.html
}

@test "its tree adds up to the package, at every level" {
	zip -qj a.whl "$FIXTURES"/{libdemo.so,liblinked.so,cpu-only.so}
	expect 0 report -o a.html a.whl
	read_data a.html
	assert_json '.tree.nodes[4]' "$(wc -c <a.whl)"
	# shellcheck disable=SC2016
	assert_json '[.tree.nodes as $n | range(0; $n | length; 7) | $n[.:. + 5]] as $all |
		$all[1:] | group_by(.[0]) | all([transpose[2:][] | add] == $all[.[0][0]][2:])' true
	assert_json '.tree.labels | any(. == "demo::axpy") and any(test("^void demo::axpy<float>"))' true
}

@test "a build with very many kernels gives a page under 2 MB, which says what it left out" {
	{
		printf '.version 7.0\n.target sm_75\n.address_size 64\n'
		printf '.visible .entry a_kernel_whose_name_goes_on_for_quite_a_while_%s()\n{\nret;\n}\n' {1..30000}
	} >many.ptx
	expect 0 report -o a.html many.ptx
	(($(wc -c <a.html) < 2000000))
	read_data a.html
	assert_json '.tree.omitted > 0' true
}

@test "many cubins that are files of their own count as one library" {
	mkdir build
	tee build/{1..30}.cubin <"$FIXTURES/scale.sm_75.cubin" >/dev/null
	expect 0 report -o a.html build
	read_data a.html
	assert_json '[.libraries[] | .name, .containers]' '["*.cubin",30]'
	assert_json '.tree.labels[1:4]' '["*.cubin","sm_75","scale"]'
}

@test "no name can end the script that holds the data" {
	cp "$FIXTURES/libdemo.so" lib.so
	tar -cf a.tar --transform 's,lib,</script><!--,' lib.so
	expect 0 report -o a.html a.tar
	assert_equal "$(grep -c '</script\|<!--' a.html)" 2
	read_data a.html
	assert_json '[.. | strings | select(contains("</script><!--"))] | length > 0' true
}

@test "a baseline may be a snapshot, with or without kernels" {
	expect 0 snapshot -o plain "$FIXTURES/libdemo.so"
	expect 0 snapshot --kernels -o full "$FIXTURES/libdemo.so"
	for pair in plain:false full:true "$FIXTURES/version-1.snapshot:true"; do
		expect 0 report -o a.html --baseline "${pair%:*}" "$FIXTURES/libdemo-next.so"
		read_data a.html
		assert_json '.changes | [.after.driver_floor, has("templates")]' "[550,${pair##*:}]"
	done
}

@test "it replaces a report, and nothing else unless forced" {
	cp "$FIXTURES/libdemo.so" lib.so
	expect 0 report -o a.html lib.so
	expect 0 report -o a.html lib.so
	expect 2 report -o lib.so lib.so
	assert_contains "$stderr" 'not a report; --force'
	cmp lib.so "$FIXTURES/libdemo.so"
	expect 0 report --force -o lib.so "$FIXTURES/libdemo.so"
	expect 2 report lib.so
	expect 2 report -o absent/a.html "$FIXTURES/libdemo.so"
}

@test "damage on either side is in the page and the status; no device code gives no page" {
	head -c 9000 "$FIXTURES/libdemo.so" >cut.so
	expect 2 report -o a.html cut.so
	read_data a.html
	assert_json '[.complete, ([.builds[].cells[].verdict] | unique)]' '[false,["uncertain"]]'
	expect 2 report -o a.html --baseline cut.so "$FIXTURES/libdemo.so"
	read_data a.html
	assert_json '[.complete, .changes.gpus.gained]' '[false,[]]'
	expect 3 report -o b.html "$FIXTURES/cpu-only.so"
	[ ! -e b.html ]
}
