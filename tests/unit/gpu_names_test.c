#include "known/gpus.h"
#include "paste/questions.h"
#include "tests/support/test.h"

static const char *const names[][2] = {
	{"8.6", "86"},
	{" sm_86 ", "86"},
	{"SM_90a", "90"},
	{"(8, 6)", "86"},
	{"86", "86"},
	{"14.1", "141"},
	{"NVIDIA GeForce RTX 3060", "86"},
	{"rtx3060", "86"},
	{"3060 ti", "86"},
	{"NVIDIA GeForce RTX 4070 Laptop GPU", "89"},
	{"GeForce GTX 1060 6GB", "61"},
	{"GeForce GTX 1650 with Max-Q Design", "75"},
	{"A100-SXM4-80GB", "80"},
	{"NVIDIA A100 80GB PCIe", "80"},
	{"NVIDIA A100-SXM4-40GB MIG 1g.5gb", "80"},
	{"GPU 0: NVIDIA H100 80GB HBM3 (UUID: GPU-1234)", "90"},
	{"NVIDIA GH200 144G HBM3e", "90"},
	{"NVIDIA H20-3e", "90"},
	{"NVIDIA A100-PG509-200", "80"},
	{"7.5,8.6", "75 86"},
	{"Tesla V100-PCIE-16GB", "70"},
	{"Tesla A100", "80"},
	{"t4", "75"},
	{"Tesla K40c", "35"},
	{"Quadro K620", "50"},
	{"Quadro K1100M", "30"},
	{"Jetson Orin Nano", "87"},
	{"Jetson Nano", "53"},
	{"Orin (nvgpu)", "87"},
	{"NVIDIA Thor", "110"},
	{"NVIDIA RTX A6000", "86"},
	{"NVIDIA RTX 6000 Ada Generation", "89"},
	{"NVIDIA RTX PRO 6000 Blackwell Server Edition", "120"},
	{"Quadro RTX 6000", "75"},
	{"RTX 6000", "75 86 89 120"},
	{"GT 730", "21 30 35"},
	{"GT 730M", "30 35"},
	{"GT 735M", "35"},
	{"GT 730 (Kepler)", "30 35"},
	{"GT 630", "21 30 35"},
	{"NVIDIA GeForce RTX 3050 A Laptop GPU", "89"},
	{"NVIDIA GeForce RTX 3050 OEM", "86"},
	{"NVIDIA GeForce MX570 A", "86"},
	{"NVIDIA RTX 6000D", "120"},
	{"NVIDIA RTX PRO 5000 72GB Blackwell", "120"},
	{"NVIDIA H20 NVL16", "90"},
	{"NVIDIA A800 40GB Active", "80"},
	{"NVIDIA PG509-210", "80"},
	{"NVIDIA CMP 170HX", "80"},
	{"Ada Lovelace", "89"},
	{"GA102", "86"},
	{"GTX 860M", "30 50"},
	{"Titan X", "52 61"},
	{"TITAN X (Pascal)", "61"},
	{"GeForce GTX TITAN X", "52"},
	{"Blackwell", "100 103 120 121"},
	{"RTX 3065", ""},
	{"RTX 7090", ""},
	{"Ti", ""},
	{"nvidia", ""},
	{"8.66", ""},
	{"", ""},
};

TEST(names_give_their_capabilities)
{
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		AUTO_FREE gpu_list gpus = {0};
		AUTO_BUFFER found = {0};
		struct error error;
		assert_int_equal(gpu_look_up(names[i][0], &gpus, &error), *names[i][1] != '\0');
		vector_each (gpu, &gpus)
			buffer_printf(&found, "%s%u", found.size ? " " : "", gpu->sm);
		if (strcmp(buffer_text(&found), names[i][1]) != 0)
			fail_msg("'%s' gave '%s'", names[i][0], buffer_text(&found));
	}
}

TEST(every_model_is_found_by_its_own_name)
{
	AUTO_FREE gpu_list models = {0};
	gpu_list_models(&models);
	assert_true(models.count > 300);
	vector_each (model, &models) {
		AUTO_FREE gpu_list gpus = {0};
		struct error error;
		bool found = false;
		assert_non_null(architecture_of(model->sm));
		gpu_look_up(model->name, &gpus, &error);
		vector_each (gpu, &gpus)
			found |= gpu->sm == model->sm;
		if (!found)
			fail_msg("%s", model->name);
	}
}

TEST(only_products_with_their_own_cpu_have_an_arm_host)
{
	static const struct {
		const char *name;
		bool is_arm;
	} cases[] = {
		{"Orin (nvgpu)", true},
		{"DGX Spark", true},
		{"GH100 [GH200 120GB / 480GB]", true},
		{"GB20B [GB10]", true},
		{"NVIDIA GB300", true},
		{"name, compute_cap\nNVIDIA GH200 Superchip, 9.0", true},
		{"GB100 [B200]", false},
		{"GB100", false},
		{"GB202 [GeForce RTX 5090]", false},
		{"NVIDIA B300 SXM6 AC", false},
		{"NVIDIA DGX Display", false},
		{"12.1", false},
	};
	array_each (row, cases) {
		AUTO_FREE gpu_list gpus = {0};
		struct error error;
		assert_true(gpu_look_up(row->name, &gpus, &error));
		vector_each (gpu, &gpus)
			if (gpu_has_arm_host(gpu) != row->is_arm)
				fail_msg("%s", row->name);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_give_their_capabilities),
		cmocka_unit_test(every_model_is_found_by_its_own_name),
		cmocka_unit_test(only_products_with_their_own_cpu_have_an_arm_host),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
