# Inputs that once broke a parser, and the seeds that fuzzing starts from.
load helpers

replay() {
	timeout 300 "$BUILD_DIR/tests/fuzz/replay" "$@"
}

@test "every saved find passes its fuzz target" {
	for folder in "$ROOT"/tests/fuzz/finds/*/; do
		replay "$(basename "$folder")" "$folder"*
	done
}

@test "every seed passes every fuzz target" {
	"$ROOT/tests/fuzz/make-seeds" "$FATSCOPE" "$FIXTURES" seeds
	run -2 replay
	local turn=0 every seeds
	every=$(sampled 4 1)
	for target in ${output#*:}; do
		mapfile -t seeds < <(printf '%s\n' seeds/*.* seeds/text-* seeds/entries/* |
			sed -n "$((++turn % every + 1))~${every}p")
		replay "$target" "${seeds[@]}" >/dev/null
	done
}
