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
	mkdir releases bin
	zip -qj releases/xformers-1.0-py3-none-any.whl "$FIXTURES/situations/zstd-sm_70.fatbin"
	zip -qj releases/xformers-2.0-py3-none-any.whl "$FIXTURES/situations/sm_80.fatbin"
	ln -s "$ROOT/tests/tools/pip-double" bin/pip
	PATH=$PWD/bin:$PATH

	# shellcheck disable=SC2016
	sed -n '/^```bash$/,/^```$/{/^```/d;p}' "$ROOT/docs/recipes.md" >recipes
	TORCH_CUDA_ARCH_LIST='3.5;7.5+PTX;8.6' run -0 bash -e recipes
	assert_line 'will load on A100'
	grep -qE '^  jit +software/fine/1.0 ' audit.txt
	grep -qE '^  none +software/old/1.0 +no cubin fits, and no PTX$' audit.txt
	assert_equal "$(ls candidate)" xformers-1.0-py3-none-any.whl
	grep -q '^| sm_35 |' report.md
	zip -qj dist/cpu.whl "$FIXTURES/cpu-only.so"
	TORCH_CUDA_ARCH_LIST=7.5 run -3 bash recipes
}

@test "the README's commands are accepted" {
	zip -qj old.whl "$FIXTURES/libdemo.so"
	mkdir -p torch/lib
	cp "$FIXTURES/libdemo.so" libtorch_cuda.so
	cp libtorch_cuda.so torch/lib
	zip -qr torch.whl torch
	cp torch.whl new.whl
	# shellcheck disable=SC2016
	sed -n 's/^|.*| `\(fatscope .*\)` |$/\1/p' "$ROOT/README.md" | grep -v -e --python -e 'check$' >commands
	[ -s commands ]
	while read -r command; do
		run bash -c "$command"
		# jit cannot tell without a GPU.
		[[ $status == 0 || $command == *jit* && $status != 2 ]] || complain "$command: $status" "$output"
	done <commands
}

@test "links between the documents lead somewhere" {
	for page in "$ROOT/README.md" "$ROOT"/docs/{,*/}*.md; do
		while read -r link; do
			[ -e "$(dirname "$page")/$link" ] || complain "$page: $link"
		done < <(grep -o '](\([^)#:]\+\)[)#]' "$page" | sed 's/^](//; s/.$//')
	done
}
