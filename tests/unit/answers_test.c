// The verdict, verify and diff, on models that are built in memory.
#include "analysis/compare/diff.h"
#include "analysis/savings/drop.h"
#include "analysis/verdict/verify.h"
#include "tests/support/model_builder.h"
#include "tests/support/test.h"

TEST(verdicts_go_from_containers_to_the_build)
{
	static const struct {
		const char *main, *side;
		uint32_t sm;
		enum verdict verdict;
		size_t exceptions;
	} cases[] = {
		{"sm_80", "sm_80", 86, VERDICT_NATIVE, 0},
		{"sm_80", "compute_75", 86, VERDICT_JIT, 0},
		{"sm_80, empty compute_75", "empty sm_70", 86, VERDICT_NATIVE, 0},
		{"sm_80", "sm_90a", 86, VERDICT_NATIVE, 1},
		{"sm_80", "sm_90", 86, VERDICT_UNCERTAIN, 0},
		{"sm_80", "sm_80", 87, VERDICT_UNCERTAIN, 0},
		{"sm_80, sm_90", "sm_80", 86, VERDICT_PARTIAL, 0},
		{"sm_90", "sm_80", 86, VERDICT_NONE, 0},
		{"linked sm_80, input sm_80 compute_80", "sm_90", 90, VERDICT_JIT, 0},
		{"sm_80, input sm_80 compute_80", "sm_90", 90, VERDICT_NONE, 0},
		{"linked sm_80, input compute_80, input empty sm_80", "sm_90", 90, VERDICT_NONE, 0},
	};
	array_each (one, cases) {
		AUTO_MODEL model = {0};
		AUTO_REQUIREMENTS requirements = {0};
		AUTO_ANSWER answer = {0};
		struct wants wants = {0};
		build_file(&model, "demo/_C.so", one->main);
		build_file(&model, "demo/libs/libside.so", one->side);
		requirements_make(&model, &(struct rules){0}, &wants, &requirements);
		answer_make(&requirements, (struct platform){.sm = one->sm}, &wants, &answer);
		assert_wants_nothing(&wants);
		if (answer.verdict != one->verdict || answer.exceptions.count != one->exceptions)
			fail_msg("%s; %s: %s", one->main, one->side, verdict_name(answer.verdict));
	}
}

TEST(verify_lets_no_target_stand_in_for_another)
{
	static const struct {
		const char *containers, *target;
		enum presence presence;
	} cases[] = {
		{"2* sm_80", "sm_80", PRESENT},
		{"2* sm_80", "sm_86", MISSING},
		{"sm_80, sm_75", "sm_80", PARTLY_PRESENT},
		{"sm_80, empty sm_75, sm_90a", "sm_80", PRESENT},
		{"linked sm_80, input sm_80, input sm_90", "sm_80", PARTLY_PRESENT},
		{"linked sm_80, input compute_80, input compute_75", "compute_80", PRESENT},
		{"linked sm_80, input compute_80, input sm_80 sm_90 compute_100", "compute_80",
		 PRESENT},
		{"linked sm_80, input compute_80, input sm_80 compute_100", "compute_80", MISSING},
		{"linked sm_80, sm_80, input compute_80", "compute_80", PARTLY_PRESENT},
	};
	array_each (one, cases) {
		AUTO_MODEL model = {0};
		AUTO(verification_release) struct verification verification = {0};
		struct target target;
		struct wants wants = {0};
		assert_true(target_parse(bytes_of(one->target), &target));
		build_file(&model, "a.so", one->containers);
		verification_make(&model, &(struct verify_request){.targets = {&target, 1, 0}},
				  &wants, &verification);
		assert_wants_nothing(&wants);
		if (verification.files.items->results.items->presence != one->presence)
			fail_msg("%s in %s", one->target, one->containers);
		assert_int_equal(verification.conclusion,
				 one->presence == PRESENT ? CONCLUSION_YES : CONCLUSION_NO);
	}
}

static enum gpu_change change_on(const struct gpu_changes *changes, uint32_t sm)
{
	for (enum gpu_change change = 0; change < GPU_CHANGES; change++)
		vector_each (changed, &changes->of[change])
			if (*changed == sm)
				return change;
	return GPU_CHANGES;
}

TEST(diff_follows_the_code_that_loads)
{
	static const struct {
		const char *before, *after;
		enum gpu_change on_a100;
	} cases[] = {
		{"sm_80", "sm_90", GPU_LOST},
		{"sm_90", "sm_80 sm_90", GPU_GAINED},
		{"sm_80", "compute_80", GPU_NOW_JIT},
		{"compute_80", "sm_80", GPU_NOW_NATIVE},
		{"2* sm_80 sm_90, sm_90", "sm_80 sm_90, 2* sm_90", GPU_LOST},
		{"2* sm_80, sm_80 sm_90a", "2* sm_80, sm_90a", GPU_LOST},
		{"2* sm_80, sm_75 sm_90a", "2* sm_80, sm_90a", GPU_CHANGES},
		{"5* sm_80", "4* sm_80, 3* sm_90a", GPU_CHANGES},
		{"2* sm_80, empty sm_80 sm_90a, sm_90a", "2* sm_80, empty sm_90a, sm_90a",
		 GPU_CHANGES},
	};
	array_each (one, cases) {
		AUTO_MODEL before = {0};
		AUTO_MODEL after = {0};
		AUTO(diff_release) struct diff diff = {0};
		const struct model *both[] = {&before, &after};
		struct selection all = {0};
		struct diff_request request = {.selection = &all};
		struct wants wants = {0};
		build_file(&before, "a.so", one->before);
		build_file(&after, "a.so", one->after);
		diff_make(&(model_list){both, 2, 0}, &request, &wants, &diff);
		assert_wants_nothing(&wants);
		if (change_on(&diff.builds[1].gpus, 80) != one->on_a100)
			fail_msg("from %s to %s", one->before, one->after);
	}
}

TEST(dropping_a_target_loses_the_gpus_that_had_no_other)
{
	AUTO_MODEL model = {0};
	AUTO(drop_release) struct drop drop = {0};
	struct target target = {80, KIND_CUBIN, 0};
	target_list dropped = {&target, 1, 0};
	struct wants wants = {0};
	build_file(&model, "a.so", "2* sm_80 sm_86");
	AUTO_BASELINE baseline = {0};
	baseline_make(&model, &(struct rules){0}, &wants, &baseline);
	drop_make(&baseline, &dropped, &drop);
	assert_wants_nothing(&wants);
	assert_int_equal(change_on(&drop.gpus, 80), GPU_LOST);
	assert_int_equal(change_on(&drop.gpus, 86), GPU_CHANGES);
	assert_int_equal(drop.saving.stored, 200);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(verdicts_go_from_containers_to_the_build),
		cmocka_unit_test(verify_lets_no_target_stand_in_for_another),
		cmocka_unit_test(diff_follows_the_code_that_loads),
		cmocka_unit_test(dropping_a_target_loses_the_gpus_that_had_no_other),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
