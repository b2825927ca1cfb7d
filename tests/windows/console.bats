# On wine's console, which draws on a terminal. It spells colours in its own way.
load helpers

@test "colour and any script, whatever the code page" {
	cp "$FIXTURES/scale.dll" Ядро.dll
	on_terminal check --gpu 5.0 Ядро.dll
	assert_equal "$status" 1
	assert_contains "$output" Ядро.dll
	assert_contains "$output" '31m'
	NO_COLOR=1 on_terminal check --gpu 5.0 Ядро.dll
	assert_lacks "$output" '31m'
}
