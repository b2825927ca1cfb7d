#!/usr/bin/env bats
# The examples on real builds, which `make test` skips. `make examples CORPUS=DIR` renews them.

load helpers

@test "the README's example is what fatscope prints for PyTorch" {
	needs torch-2.10-cu130
	PATH=$(dirname "$FATSCOPE"):$PATH
	run -0 "$PYTHON" "$ROOT/tests/tools/transcripts.py" "$ROOT/README.md" "$ROOT"/docs/{,*/}*.md
	assert_line '^[1-9][0-9]* transcripts agree$'
}
