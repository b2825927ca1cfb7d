#!/usr/bin/env bats
# The examples in the documents are run. `make examples` renews the printed output.

load helpers

setup() {
	common_setup
	PATH=$(dirname "$FATSCOPE"):$PATH
	unset CORPUS
}

transcripts() {
	"$PYTHON" "$ROOT/tests/tools/transcripts.py" "$@"
}

# usage: page LINE... Writes page.md, with one console block.
page() {
	printf '%s\n' '```console' "$@" '```' >page.md
}

@test "each transcript is what the command prints" {
	run -0 transcripts "$ROOT/README.md" "$ROOT"/docs/{,*/}*.md
	assert_line '^[1-9][0-9]* transcripts agree'
}

@test "the transcripts of real builds" {
	run -0 transcripts "$ROOT/README.md" "$ROOT"/docs/{,*/}*.md
	assert_line "README.md: skipped 'fatscope "
	skip "the README's example reads PyTorch, which is a download: make corpus-test compares it"
}

@test "every command of a block is compared, and ... stands for rows that are left out" {
	local list='$ fatscope cuobjdump -lelf -arch sm_35 libdemo.so'
	local first='ELF file    1: libdemo.1.sm_35.cubin' last='ELF file    4: libdemo.4.sm_35.cubin'
	page "$list" "$first" ... '' "$list" ... "$last"
	run -0 transcripts page.md
	assert_line '^2 transcripts agree$'
	page "$list" "$first" ... '' "$list" "$first" "$last"
	run -1 transcripts page.md
	page "$list" "$last" ... "$first"
	run -1 transcripts page.md
}

@test "a transcript whose input is nowhere fails, and one of a real build is run once that is there" {
	page '$ fatscope misspelt.so'
	run -1 transcripts page.md
	page '$ fatscope libtorch_cuda.so' 'not what it prints'
	run -0 transcripts page.md
	assert_line '^0 transcripts agree, 1 skipped$'
	mkdir -p corpus/torch-2.10-cu130/lib
	cp "$FIXTURES/libdemo.so" corpus/torch-2.10-cu130/lib/libtorch_cuda.so
	CORPUS=corpus run -1 transcripts page.md
	CORPUS=corpus run -0 transcripts --update page.md
	CORPUS=corpus run -0 transcripts page.md
	assert_line '^1 transcripts agree$'
}

@test "the recipes work" {
	mkdir -p dist software/{fine,old,cpu}/1.0 layer/usr/lib
	zip -qj dist/demo.whl "$FIXTURES/libdemo.so"
	cp dist/demo.whl released.whl
	cp "$FIXTURES/libdemo.so" software/fine/1.0
	cp "$FIXTURES/situations/sm_35.fatbin" software/old/1.0
	cp "$FIXTURES/cpu-only.so" software/cpu/1.0
	cp "$FIXTURES/libdemo.so" layer/usr/lib
	mkdir -p image/blobs/sha256
	tar -C layer -czf image/blobs/sha256/0123 .
	tar -C image -cf image.tar .

	# shellcheck disable=SC2016
	sed -n '/^```bash$/,/^```$/{/^```/d;p}' "$ROOT/docs/recipes.md" >recipes
	TORCH_CUDA_ARCH_LIST='3.5;7.5+PTX;8.6' run -0 bash -e recipes
	assert_line 'will load on A100'
	grep -qE '^  jit +software/fine/1.0 ' audit.txt
	grep -qE '^  none +software/old/1.0 +no cubin fits, and no PTX$' audit.txt
	[ -s lean/demo.whl ]
	grep -q '^| sm_35 |' report.md
	zip -qj dist/cpu.whl "$FIXTURES/cpu-only.so"
	TORCH_CUDA_ARCH_LIST=7.5 run -3 bash recipes
}

# usage: block LANGUAGE PAGE
block() {
	sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/d;p}" "$ROOT/docs/$2"
}

@test "the recipes for pytest, cibuildwheel and a CI job pass a good wheel, and fail a bad one" {
	install_package && mkdir dist
	block python recipes.md >test_gate.py
	block toml recipes.md | sed -n 's/^test-command = "\(.*\){wheel}"/\1dist\/a.whl/p' >cibuildwheel
	block yaml recipes.md | sed -n 's/.*- run: \(fatscope.*\)/\1/p' >job
	for case in libdemo.so:0 situations/sm_80.fatbin:1; do
		rm -f dist/a.whl && zip -qj dist/a.whl "$FIXTURES/${case%:*}"
		run "-${case#*:}" bash cibuildwheel
		GITHUB_STEP_SUMMARY=summary run "-${case#*:}" bash job
		run "-${case#*:}" "$PYTHON" -m pytest -q test_gate.py
	done
	assert_line 'no code for Tesla T4'
	cp dist/a.whl torch.whl
	run -0 "$PYTHON" -c "$(block python python.md)"
	assert_line '^False none$'
}

@test "the README's commands are accepted" {
	zip -qj old.whl "$FIXTURES/libdemo.so"
	mkdir -p torch/lib
	cp "$FIXTURES/libdemo.so" libtorch_cuda.so
	cp libtorch_cuda.so torch/lib
	zip -qr torch.whl torch
	cp torch.whl new.whl
	# shellcheck disable=SC2016
	sed -n 's/^|.*| `\(fatscope .*\)` |$/\1/p' "$ROOT/README.md" | grep -v -e --python -e 'check$' -e ' find ' -e == >commands
	[ -s commands ]
	while read -r command; do
		run bash -c "$command"
		# jit cannot tell without a GPU.
		[[ $status == 0 || $command == *jit* && $status != 2 ]] || complain "$command: $status" "$output"
	done <commands
}

@test "links between the documents lead somewhere" {
	for page in "$ROOT"/*.md "$ROOT"/docs/{,*/}*.md; do
		while IFS='#' read -r link heading; do
			target=$(dirname "$page")/${link:-${page##*/}}
			[ -e "$target" ] || complain "$page: $link"
			[ -z "$heading" ] || sed -n 's/^#\+ //p' "$target" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-' |
				grep -qx -- "$heading" || complain "$page: $link#$heading"
		done < <(grep -o ']([^):]\+)' "$page" | sed 's/^](//; s/.$//')
	done
}
