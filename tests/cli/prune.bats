#!/usr/bin/env bats

load helpers
load environments
load verdicts
load stacks

setup() {
	common_setup
	ORIGINAL=$FIXTURES/wrapped/libdemo.so
	cp "$ORIGINAL" .
}

# usage: targets_of PATH TARGETS
targets_of() {
	expect 0 --json "$1"
	assert_json "$TARGETS" "$2"
}

# usage: record_holds FOLDER. Every line of its RECORDs is true.
record_holds() {
	"$PYTHON" - "$1" <<-'END'
		import base64, csv, hashlib, pathlib, sys
		top = pathlib.Path(sys.argv[1])
		rows = [row for record in top.glob("*.dist-info/RECORD") for row in csv.reader(record.open()) if row[1]]
		for name, digest, size in rows:
		    data = (top / name).read_bytes()
		    assert digest == "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("="), name
		    assert int(size) == len(data), name
		assert rows
	END
}

make_package() {
	package demo/demo && cp libdemo.so demo/demo/_C.so && cp libdemo.so demo/demo/libcublas.so.12
}

@test "random builds keep their verdicts and still run, after strip and patchelf too" {
	[ "$(uname -m)" = x86_64 ] || skip 'the builds are made for x86-64'
	run "$PYTHON" "$ROOT/tests/tools/prune_builds.py" "$FATSCOPE" "${SEED:-0}" "$(sampled 20 600)"
	assert_line '^[0-9]+ builds hold; [1-9]'
}

@test "--gpu keeps every cubin that could serve, and PTX only where none does" {
	assemble fatbin k.fatbin 'sm_75 sm_80 sm_86 sm_90 compute_75 compute_90 lto_90'
	expect 0 prune --gpu 8.6 -o a.fatbin k.fatbin
	targets_of a.fatbin 'sm_80 sm_86 lto_90'
	expect 0 prune --gpu T4,12.0 -o b.fatbin k.fatbin
	targets_of b.fatbin 'sm_75 compute_75 compute_90 lto_90'
	expect 0 prune --gpu 7.5 -o group.fatbin "$FIXTURES/concat.fatbin"
	expect 0 extract -o out group.fatbin
}

@test "it takes each kind of linked file, and the kept images stay the same" {
	for path in "$FIXTURES"/{wrapped/*,libscale.so,liblinked.so,lz4.fatbin}; do
		name=${path##*/}
		expect 0 prune --json --gpu 7.5 -o lean/ "$path"
		"$PYTHON" "$ROOT/tests/tools/validate.py" prune /dev/stdin <<<"$output"
		assert_json '.files[0].left' null
		expect 0 diff --kernels --arch sm_75 "$path" "lean/$name"
		expect 0 prune --compress -o small/ "$path"
		fatscope extract -o "a/$name" "$path" && fatscope extract -o "b/$name" "small/$name"
		diff -r "a/$name" "b/$name"
	done
}

@test "a pruned file says so, through a pipe and in a snapshot too" {
	expect 0 prune --gpu 8.6 -o lean/ libdemo.so
	transcribe
	expect 0 check --gpu 8.6 lean
	expect 1 check --gpu T4 lean
	transcribe
	fatscope snapshot -o lean.snapshot lean
	caused none pruned:null --gpu 8.9 lean.snapshot
	caused none pruned:null --gpu 8.9 - <lean/libdemo.so
	expect 1 diff --fail-on lost-gpu libdemo.so lean
}

@test "an emptied container does not turn a no into a yes" {
	assemble fatbin k.fatbin 'sm_75 sm_86' sm_86
	expect 1 check --gpu 7.5 k.fatbin
	expect 1 prune --gpu 7.5 -o lean/ k.fatbin
	transcribe
	[ ! -e lean ]
	assemble fatbin k.fatbin 'sm_75 sm_86 sm_90' 'sm_86 sm_90' sm_86
	expect 0 prune --drop sm_90 -o lean/ k.fatbin
	expect 1 check --gpu 7.5 lean
	expect 0 check --gpu 8.6 lean
	expect 1 prune --drop sm_75,sm_86,sm_90 -o none/ k.fatbin
	expect 1 prune --compress --gpu 8.6 --driver 535 -o none/ k.fatbin
}

@test "a wheel comes out valid, and the same each time" {
	make_package && publish demo 1.0
	expect 0 prune --gpu 7.5 -o lean/ wheels/*
	transcribe
	expect 0 prune --gpu 7.5 -j1 -o again wheels/*
	cmp lean/* again/*
	"$PYTHON" -m zipfile -e lean/* unpacked
	record_holds unpacked
	cmp libdemo.so unpacked/demo/libcublas.so.12
	targets_of unpacked/demo/_C.so sm_75
	assert_equal "$(bsdtar -tvf lean/* | cut -c-10)" "$(bsdtar -tvf wheels/* | cut -c-10)"
	expect 0 size --gpu 7.5 --json wheels/*
	"$PYTHON" "$ROOT/tests/tools/validate.py" size /dev/stdin <<<"$output"
	local saving
	saving=$(jq .pruning.estimated_saving_bytes <<<"$output")
	expect 0 prune --gpu 7.5 --dry-run --json wheels/*
	assert_json .estimated_saving_bytes "$saving"
}

@test "it leaves alone, and names, what it should not change" {
	mkdir all && cp "$FIXTURES"/{libscale.a,loose.so,wrapped/scale.dll,no-sections.so} all
	cp libdemo.so all/libcufft.so.11 && tar -cf all/a.tar libdemo.so
	{ cat libdemo.so && echo '~Module signature appended~'; } >all/signed.so
	poke all/scale.dll $(($(od -An -tu4 -j60 -N4 all/scale.dll) + 24 + 112 + 4 * 8 + 4)) '\x08'
	cp -r all before
	expect 0 prune --drop sm_86 --in-place --json all
	assert_json '[.files[].left] | unique | join(" ")' 'form layout nvidia packaged signed unlinked'
	diff -r all before
}

@test "it never replaces the input, or another file, unless told" {
	expect 2 prune --gpu 7.5 libdemo.so
	expect 2 prune --gpu 7.5 --force -o . libdemo.so
	mkdir tree && cp libdemo.so tree
	expect 2 prune --gpu 7.5 -o tree/lean tree
	echo mine >other.so
	expect 2 prune --gpu 7.5 -o other.so libdemo.so
	assert_equal "$(cat other.so)" mine
	expect 0 prune --gpu 7.5 --force -o other.so libdemo.so
	head -c 9000 libdemo.so >tree/cut.so
	expect 2 prune --gpu 7.5 --in-place tree
	cmp libdemo.so "$ORIGINAL" && cmp libdemo.so tree/libdemo.so
}

@test "in place, it spares hard links and links, and keeps the mode and the RECORD" {
	make_venv && make_package && put demo 1.0
	chmod 750 "$SITE/demo/_C.so" && ln "$SITE/demo/_C.so" cached.so && ln -s "$PWD/libdemo.so" "$SITE/demo/linked.so"
	cp "$SITE"/demo-*/RECORD old-record
	expect 0 prune --gpu 7.5 --in-place env
	targets_of "$SITE/demo/_C.so" sm_75
	assert_equal "$(stat -c %a "$SITE/demo/_C.so")" 750
	cmp cached.so "$ORIGINAL" && cmp libdemo.so "$ORIGINAL"
	record_holds "$SITE"
	cp old-record "$SITE"/demo-*/RECORD # as after a crash
	expect 0 prune --gpu 7.5 --in-place env
	record_holds "$SITE"
}

@test "a folder is copied whole, and a second run finishes the job" {
	SITE=site && make_package && put demo 1.0 && ln -s _C.so site/demo/alias.so && chmod 700 site/demo/__init__.py
	expect 0 prune --gpu 7.5 -o lean site
	record_holds lean && record_holds site
	cp -a lean first && rm lean/demo/__init__.py
	expect 0 prune --gpu 7.5 -o lean site
	diff -r first lean
	assert_equal "$(readlink lean/demo/alias.so) $(stat -c %a lean/demo/__init__.py)" '_C.so 700'
}

@test "a full disk or a signal leaves each file as it was" {
	mkdir tree && cp libdemo.so tree
	run -2 bash -c 'ulimit -f 8; exec "$@"' - "$FATSCOPE" prune --gpu 7.5 --in-place tree
	assert_equal "$(ls -A tree)" libdemo.so
	cmp libdemo.so tree/libdemo.so
	fatscope prune --gpu 7.5 -o lean/ libdemo.so
	for delay in 0.002 0.004 0.008 0.016; do
		timeout -s KILL $delay "$FATSCOPE" prune --gpu 7.5 --in-place tree || true
		cmp -s libdemo.so tree/libdemo.so || cmp lean/libdemo.so tree/libdemo.so
	done
}

@test "a dry run promises nothing of a file that would be left, and a target that is not there is named" {
	expect 0 prune --drop sm_86,sm_68 --dry-run --json "$FIXTURES/libdemo.so"
	assert_json '"\(.estimated_saving_bytes) \(.files[0].left)"' '0 form'
	assert_contains "$stderr" 'no sm_68'
}
