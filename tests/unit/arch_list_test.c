#include "paste/arch_list.h"

#include "fatbin/entry.h"
#include "tests/support/test.h"

struct spelling {
	const char *typed, *meaning;
};

static void check_in(const struct arch_context *context, struct spelling spelling)
{
	AUTO_FREE target_list targets = {0};
	AUTO_BUFFER names = {0};
	struct error error;
	if (!arch_list_parse(spelling.typed, context, &targets, &error))
		fail_msg("'%s' was refused: %s", spelling.typed, error.message);
	target_list_describe(&targets, &names);
	if (strcmp(buffer_text(&names), spelling.meaning) != 0)
		fail_msg("'%s' gave %s, not %s", spelling.typed, buffer_text(&names),
			 spelling.meaning);
}

static void check(const char *typed, const char *meaning)
{
	check_in(&(struct arch_context){0}, (struct spelling){typed, meaning});
}

static void check_refused(const char *typed, const char *reason)
{
	AUTO_FREE target_list targets = {0};
	struct error error;
	if (arch_list_parse(typed, &(struct arch_context){0}, &targets, &error))
		fail_msg("'%s' was accepted", typed);
	assert_int_equal(error.kind, ERROR_USAGE);
	assert_text_contains(error.message, reason);
}

TEST(torch_numbers)
{
	check("8.6", "sm_86");
	check("8.6+PTX", "sm_86 compute_86");
	check("3.5;7.5 9.0a;12.0f", "sm_35 sm_75 sm_90a sm_120f");
	check("9.0a+PTX", "sm_90a compute_90a");
	check("export TORCH_CUDA_ARCH_LIST=\"7.0 8.0+PTX\"", "sm_70 sm_80 compute_80");
}

TEST(torch_names)
{
	check("Kepler", "sm_35 compute_35");
	check("Kepler+Tesla", "sm_37");
	check("Maxwell", "sm_50 sm_52 compute_52");
	check("Maxwell+Tegra", "sm_53");
	check("Pascal", "sm_60 sm_61 compute_61");
	check("Volta", "sm_70 compute_70");
	check("Volta+Tegra", "sm_72");
	check("Turing", "sm_75 compute_75");
	check("Ampere", "sm_80 sm_86 compute_86");
	check("Ampere+Tegra", "sm_87");
	check("Ada;Hopper", "sm_89 sm_90 compute_89 compute_90");
	check("Blackwell", "sm_100 sm_103 sm_120 sm_121 compute_121");
	check("Blackwell+Tegra", "sm_110");
	check("Rubin", "sm_107 compute_107");
}

TEST(torch_own_build)
{
	check("Hopper+PTX", "sm_90 compute_90");
	check("Ampere+PTX", "sm_80 sm_86 compute_80 compute_86");
	check("Kepler+Tesla+PTX", "sm_37 compute_37");
	check("Turing;Blackwell+PTX", "sm_75 sm_100 sm_120 compute_100 compute_120");
	check("8.6(8.0)", "sm_86");
	check("8.6(8.0)+PTX Ada", "sm_86 sm_89 compute_80 compute_86");
	check_refused("Common", "depends on PyTorch's version");
}

TEST(pasted_lines)
{
	check("\xef\xbb\xbf$ export TORCH_CUDA_ARCH_LIST=7.5\r\n", "sm_75");
	check("ENV TORCH_CUDA_ARCH_LIST=\"7.5 \\\n\t8.6\"", "sm_75 sm_86");
	check("PS C:\\src> $env:TORCH_CUDA_ARCH_LIST = '7.5'", "sm_75");
	check("TORCH_CUDA_ARCH_LIST: 7.5", "sm_75");
	check("set(CMAKE_CUDA_ARCHITECTURES 75\xe2\x80\x93real)", "sm_75");
	check("CMAKE_CUDA_ARCHITECTURES:STRING=75-real", "sm_75");
	check(">>> torch.cuda.get_arch_list()\n['sm_75']\n>>> ", "sm_75");
	check("  - NVCC architecture flags: -gencode;arch=compute_75,code=sm_75", "sm_75");
	check("The current PyTorch install supports CUDA capabilities sm_37 sm_75.", "sm_37 sm_75");
	check_refused("# 7.5", "is not a target");
}

TEST(cmake)
{
	check("86", "sm_86 compute_86");
	check("75-real;86-virtual;90a-real", "sm_75 sm_90a compute_86");
	check("-DCMAKE_CUDA_ARCHITECTURES='70-real;120'", "sm_70 sm_120 compute_120");
	check_refused("OFF", "OFF leaves the targets");
}

TEST(gencode)
{
	check("arch=compute_86,code=sm_86", "sm_86");
	check("-gencode arch=compute_80,code=sm_86", "sm_86");
	check("-gencode=arch=compute_86,code=compute_86", "compute_86");
	check("-gencode arch=compute_86,code=[sm_86,compute_86]", "sm_86 compute_86");
	check("-gencode arch=compute_86,code=\\\"sm_86,compute_86\\\"", "sm_86 compute_86");
	check("-gencode;arch=compute_50,code=sm_50;-gencode;arch=compute_90a,code=sm_90a",
	      "sm_50 sm_90a");
	check("arch=compute_120f,code=sm_121", "sm_121f");
	check("-gencode arch=compute_90a,code=sm_90a -gencode arch=compute_100,code=sm_100",
	      "sm_90a sm_100");
	check("-gencode arch=compute_75,code=lto_75", "lto_75");
}

TEST(nvcc_arch)
{
	check("-arch=sm_86", "sm_86 compute_86");
	check("-arch sm_90a", "sm_90a compute_90 compute_90a");
	check("--gpu-architecture=sm_100f", "sm_100f compute_100 compute_100f");
	check("-arch=compute_80", "compute_80");
	check("-arch=compute_80 -code=sm_80,sm_86", "sm_80 sm_86");
}

TEST(python_and_nvidia_smi)
{
	check("['sm_75', 'sm_90a', 'compute_90']", "sm_75 sm_90a compute_90");
	check("[‘sm_75’, “compute_90”]", "sm_75 compute_90");
	check("sm_37 sm_50", "sm_37 sm_50");
	check("(8, 6)", "sm_86");
	check("[(7,5), (12, 0)]", "sm_75 sm_120");
	check("compute_cap\n8.6\n8.6\n", "sm_86");
}

TEST(wheel_variants_easybuild_and_jax)
{
	check("90_real,90_virtual", "sm_90 compute_90");
	check("8.0,9.0a,10.0f", "sm_80 sm_90a sm_100f");
	check("HERMETIC_CUDA_COMPUTE_CAPABILITIES=sm_80,compute_120", "sm_80 sm_120 compute_120");
}

TEST(letter_case_and_stray_spaces)
{
	check("  SM_90A ,, Compute_75\t", "sm_90a compute_75");
	check("8.6 + ptx", "sm_86 compute_86");
	check("\"7.5\"\xc2\xa0'8.0'", "sm_75 sm_80");
	check("sm86", "sm_86");
	check("sm_250 25.1", "sm_250 sm_251");
}

TEST(cuobjdump_calls_ptx_sm)
{
	check_in(&(struct arch_context){.sm_means_ptx = true},
		 (struct spelling){"sm_120", "compute_120"});
}

TEST(all_depends_on_the_toolkit)
{
	check_in(&(struct arch_context){.toolkit = VERSION(13, 0)},
		 (struct spelling){"all-major",
				   "sm_75 sm_80 sm_90 sm_100 sm_110 sm_120 compute_120"});
	check_in(&(struct arch_context){.toolkit = VERSION(11, 8)},
		 (struct spelling){"-arch=all",
				   "sm_35 sm_37 sm_50 sm_52 sm_53 sm_60 sm_61 sm_62 sm_70 "
				   "sm_72 sm_75 sm_80 sm_86 sm_87 sm_89 sm_90 compute_90"});
	check_refused("all", "depend on the toolkit");
	assert_true(arch_list_needs_toolkit("All-Major"));
	assert_false(arch_list_needs_toolkit("sm_86"));
	assert_false(arch_list_needs_toolkit("nonsense"));
}

static bool stand_in_gpus(target_list *targets, __attribute__((unused)) struct error *error)
{
	return target_list_add(targets, (struct target){89, KIND_CUBIN, 0});
}

TEST(native_asks_for_the_local_gpus)
{
	check_in(&(struct arch_context){.local_gpus = stand_in_gpus},
		 (struct spelling){"native", "sm_89"});
}

TEST(nonsense_is_refused)
{
	static const char *const words[] = {
		"8",	  "8.",	       "8.60",		 "sm_",	   "sm_8", "sm_90b",
		"gfx90a", "8.6+cubin", "99999999999999", "86-fake"};
	array_each (word, words)
		check_refused(*word, "is not a target");
	check_refused("", "empty");
	check_refused("-gencode", "empty");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(torch_numbers),
		cmocka_unit_test(torch_names),
		cmocka_unit_test(torch_own_build),
		cmocka_unit_test(pasted_lines),
		cmocka_unit_test(cmake),
		cmocka_unit_test(gencode),
		cmocka_unit_test(nvcc_arch),
		cmocka_unit_test(python_and_nvidia_smi),
		cmocka_unit_test(wheel_variants_easybuild_and_jax),
		cmocka_unit_test(letter_case_and_stray_spaces),
		cmocka_unit_test(cuobjdump_calls_ptx_sm),
		cmocka_unit_test(all_depends_on_the_toolkit),
		cmocka_unit_test(native_asks_for_the_local_gpus),
		cmocka_unit_test(nonsense_is_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
