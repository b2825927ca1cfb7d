#include "analysis/rules/requirements.h"
#include "known/nvidia_kernels.h"
#include "tests/support/model_builder.h"
#include "tests/support/test.h"

static void make(const struct model *model, struct rules rules, struct requirements *requirements)
{
	struct wants wants = {0};
	requirements_make(model, &rules, &wants, requirements);
	assert_wants_nothing(&wants);
}

static enum reason reason_of(const struct file_requirements *needs, size_t container)
{
	vector_each (row, &needs->rows)
		vector_each (index, &row->containers)
			if (*index == container)
				return row->reason;
	return REASON_COUNT;
}

TEST(the_last_container_gets_its_reason)
{
	static const struct {
		const char *name, *containers;
		enum reason reason;
	} cases[] = {
		{"a.so", "sm_80, sm_75", REASON_OWN_CODE},
		{"a.so", "sm_80, sm_90a", REASON_SUFFIXED},
		{"a.so", "sm_80, 2* sm_90a", REASON_MOSTLY_SUFFIXED},
		{"a.so", "2* sm_80, 14* sm_90a", REASON_SUFFIXED},
		{"a.so", "2* sm_80, 15* sm_90a", REASON_MOSTLY_SUFFIXED},
		{"a.so", "9* empty sm_80, sm_80, 2* sm_90a", REASON_MOSTLY_SUFFIXED},
		{"a.so", "sm_80, 9* empty sm_90a, sm_90a", REASON_SUFFIXED},
		{"a.so", "sm_80, lto_80", REASON_LTO_ONLY},
		{"a.so", "linked sm_80, input sm_80", REASON_LINK_INPUT},
		{"a.so", "sm_75 sm_80, nvidia sm_50 sm_70 sm_80, nvidia sm_70",
		 REASON_NVIDIA_SINGLE_GPU},
		{"a.so", "sm_75 sm_80, nvidia sm_70, nvidia sm_50 sm_70 sm_80", REASON_NVIDIA_CORE},
		{"a.so", "sm_75 sm_80, nvidia sm_50 sm_70 sm_80, sm_70", REASON_OWN_CODE},
		{"libcublas.so.12", "sm_70 sm_80, sm_90", REASON_NVIDIA_SINGLE_GPU},
		{"libcublas.so.12", "empty sm_70 sm_80 sm_90, sm_70 sm_80", REASON_NVIDIA_CORE},
		{"libcufft.so.12", "sm_70, sm_80", REASON_ONE_GPU_EACH},
	};
	array_each (one, cases) {
		AUTO_MODEL model = {0};
		AUTO_REQUIREMENTS requirements = {0};
		size_t count = build_file(&model, one->name, one->containers)->containers.count;
		make(&model, (struct rules){0}, &requirements);
		if (reason_of(requirements.files.items, count - 1) != one->reason)
			fail_msg("%s: %s", one->name, one->containers);
	}
}

TEST(files_get_their_reasons_from_the_layout_and_the_links)
{
	static const enum reason wanted[] = {
		REASON_NAMED_FOR_BUILD,	  REASON_LINKED_BY_MAIN, REASON_NOT_LINKED, REASON_SUFFIXED,
		REASON_OPTIONAL_BY_TABLE, REASON_NO_KERNELS,	 REASON_ALONE};
	AUTO_MODEL model = {0};
	AUTO_REQUIREMENTS requirements = {0};
	string_list_take(&build_file(&model, "demo/base/libdemo.so", "sm_80")->needed,
			 string_printf("libops.so"));
	build_file(&model, "demo/libs/libops.so", "9* sm_80");
	build_file(&model, "demo/_wide.so", "30* sm_70 sm_80 sm_90");
	build_file(&model, "demo/_hopper.so", "sm_90a");
	build_file(&model, "demo/libs/libcusparseLt.so.0", "sm_80 sm_90");
	build_file(&model, "demo/_nothing.so", "empty sm_80");
	build_file(&model, "other.so", "sm_90a");
	make(&model, (struct rules){0}, &requirements);
	for (size_t i = 0; i < COUNT_OF(wanted); i++)
		assert_int_equal(requirements.files.items[i].reason, wanted[i]);
	assert_int_equal(requirements.builds.count, 2);
}

TEST(sets_need_names_that_differ_only_in_their_mark)
{
	static const struct {
		const char *first, *second;
		enum set_kind kind;
		bool is_set;
	} cases[] = {
		{"p/sm90/a.so", "p/sm100/b.so", SET_BY_GPU, true},
		{"p/a_sm_80.so", "p/a_SM90a.so", SET_BY_GPU, true},
		{"p/a_sm80.so", "p/a_sm90a.so", SET_BY_GPU, true},
		{"p/a_sm80.so", "p/b_sm90.so", SET_BY_GPU, false},
		{"p/prism80.so", "p/prism90.so", SET_BY_GPU, false},
		{"p/sm90/a.so", "p/sm90/b.so", SET_BY_GPU, false},
		{"p/a_sm80.so", "q/a_sm90.so", SET_BY_GPU, false},
		{"p/cuda_v12/a.so", "p/cuda_v13/a.so", SET_BY_CUDA, true},
		{"p/liba_cuda118.so", "p/liba_cuda12.4.so", SET_BY_CUDA, true},
		{"p/cu12/lib/a.so", "p/cu13/lib/a.so", SET_BY_CUDA, true},
		{"p/cub12.so", "p/cub13.so", SET_BY_CUDA, false},
	};
	array_each (one, cases) {
		AUTO_MODEL model = {0};
		AUTO_REQUIREMENTS requirements = {0};
		build_file(&model, one->first, "sm_80");
		build_file(&model, one->second, "sm_90");
		make(&model, (struct rules){0}, &requirements);
		if ((requirements.files.items->sets[one->kind].set != 0) != one->is_set)
			fail_msg("%s and %s", one->first, one->second);
	}
}

TEST(little_is_wanted_of_a_file_with_one_list_of_targets)
{
	AUTO_MODEL model = {0};
	AUTO_REQUIREMENTS requirements = {0};
	AUTO_FREE struct wants wants = {0};
	build_file(&model, "a.so", "500* unknown sm_80 sm_90");
	requirements_make(&model, &(struct rules){0}, &wants, &requirements);
	assert_true(wants.all.count > 0);
	vector_each (want, &wants.all)
		assert_int_equal(want->index, 0);
}

TEST(nvidias_kernels_are_told_by_name)
{
	static const char *const theirs[] = {
		"volta_sgemm_128x64_nn",       "maxwell_scudnn_128x32_relu_small_nn",
		"sm80_xmma_gemm_f32f32",       "_ZN5cudnn6detail4fillEv",
		"_Z13gemmk1_kernelI6float2Ev", "sgemm_sm35_ldg_nn_64x16"};
	static const char *const others[] = {"",
					     "_Z",
					     "sgemm_naive",
					     "cublas_wrapper",
					     "_ZN2at6native5cudnn4fillEv",
					     "volta_softmax"};
	array_each (name, theirs)
		assert_true(kernel_name_is_nvidias(bytes_of(*name)));
	array_each (name, others)
		assert_false(kernel_name_is_nvidias(bytes_of(*name)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_last_container_gets_its_reason),
		cmocka_unit_test(files_get_their_reasons_from_the_layout_and_the_links),
		cmocka_unit_test(sets_need_names_that_differ_only_in_their_mark),
		cmocka_unit_test(little_is_wanted_of_a_file_with_one_list_of_targets),
		cmocka_unit_test(nvidias_kernels_are_told_by_name),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
