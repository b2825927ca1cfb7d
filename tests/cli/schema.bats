#!/usr/bin/env bats
# Every command's JSON fits its schema, on good input, damaged input and none.

load helpers
load libcuda_double

validate() {
	"$PYTHON" "$ROOT/tests/tools/validate.py" "$@"
}

# usage: fits COMMAND OPTIONS... Each OPTIONS is one run's, split at spaces.
fits() {
	local command=$1 options input count=0
	shift
	mkdir good
	cp "$FIXTURES"/{libdemo.so,liblinked.so,libscale.a,loose.so,scale.dll,scale.ptx} good
	cp "$FIXTURES"/{concat,lto,tile,situations/partial-sm_75}.fatbin good
	assemble fatbin odd 'sm_86 sm_90,kind=0x2000'
	head -c 9000 "$FIXTURES/libdemo.so" >cut.so
	for options; do
		for input in good odd cut.so absent "$FIXTURES/cpu-only.so"; do
			count=$((count + 1))
			# shellcheck disable=SC2086
			fatscope "$command" --json $options "$input" >"$count.json" 2>/dev/null || [ $? -le 4 ]
		done
	done
	validate "$command" ./*.json
}

@test "summary" { fits summary '' --deep; }
@test "list" { fits list '' --deep; }
@test "verify" { fits verify '--arch 8.6+PTX' '--exact --any --arch sm_35'; }
@test "extract" { fits extract '-o out --force'; }
@test "check" { fits check '-g 7.5 -g GT730 -d 535' '--gpu all'; }
@test "diff" { fits diff "--fail-on lost-gpu $FIXTURES/libdemo-next.so" "--kernels --by template $FIXTURES/libdemo-next.so"; }
@test "snapshot" { fits snapshot '-o saved --kernels'; }
@test "kernels" { fits kernels '' --names; }
@test "size" {
	cat "$FIXTURES"/moved-{a,b}.fatbin >twice
	assemble fatbin spare '300* sm_80 sm_86'
	zip -q more.whl twice spare
	fatscope size --json more.whl >advice.json
	fatscope size --json --duplicates more.whl more.whl >duplicates.json
	fits size '--by template' '--drop sm_35' '--under 1G'
}

@test "prune" { fits prune '--gpu 7.5 --dry-run' '--drop sm_86 --compress -f -o lean/'; }
@test "dump" { fits dump '--ptx --elf --headers'; }

@test "jit" {
	use_libcuda_double 8.6
	fits jit '' '--containers --sample 2' '--device 7'
}

@test "gpus" {
	fatscope gpus --json >1.json
	fatscope gpus --json --all >2.json
	fatscope gpus --json 14.1 >3.json
	validate gpus ./*.json
}

@test "each command with --json has a schema and a test" {
	for command in $(fatscope --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
		if fatscope help "$command" | grep -q -- '^ *--json'; then
			[ -f "$ROOT/schema/$command.schema.json" ]
			grep -qE "^@test \"$command\"|validate.py\" $command " "$BATS_TEST_DIRNAME"/{schema,find}.bats
		fi
	done
	[ -n "$command" ]
}

@test "a missing, mistyped or undescribed key fails" {
	for change in 'del(.files[0].path)' '.files[0].containers = "4"' '.files[0].targets[0].new = 1'; do
		fatscope summary --json "$FIXTURES/libdemo.so" | jq "$change" >changed.json
		run -1 validate summary changed.json
	done
}
