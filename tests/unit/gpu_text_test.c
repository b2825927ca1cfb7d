// What people paste as --gpu. The samples are model-written, in the layouts of the real tools.
#include "paste/questions.h"
#include "tests/support/test.h"

#define SMI_LIST                                                                                   \
	"GPU 0: Tesla T4 (UUID: GPU-1a2b-3c)\n"                                                    \
	"GPU 1: Tesla K80 (UUID: GPU-4d5e-6f)\n"
#define SMI_TABLE_HEAD                                                                             \
	"Mon Jan  6 10:00:00 2025\n"                                                               \
	"+-----------------------------------------------------------------------------+\n"        \
	"| NVIDIA-SMI 470.57.02    Driver Version: 470.57.02    CUDA Version: 11.4     |\n"        \
	"|-------------------------------+----------------------+----------------------+\n"        \
	"| GPU  Name        Persistence-M| Bus-Id        Disp.A | Volatile Uncorr. ECC |\n"        \
	"|===============================+======================+======================|\n"

// Questions have commas between them, and one question's meanings a slash.
static void check_exactly(const char *text, const char *wanted)
{
	AUTO(questions_release) question_list questions = {0};
	AUTO_BUFFER found = {0};
	struct error error;
	if (!questions_parse(text, &questions, &error))
		fail_msg("'%s' was refused: %s", text, error.message);
	vector_each (question, &questions) {
		buffer_separate(&found, ",");
		vector_each (gpu, &question->meanings)
			buffer_printf(&found, "%s%u", gpu == question->meanings.items ? "" : "/",
				      gpu->sm);
	}
	if (strcmp(buffer_text(&found), wanted) != 0)
		fail_msg("'%s' gave %s, not %s", text, buffer_text(&found), wanted);
}

// Also as Windows, a word processor, a terminal and a chat hand it on.
static void check(const char *text, const char *wanted)
{
	static const char *const wrappings[][2] = {
		{"", ""},
		{"\xef\xbb\xbf", "\r\n\r\n"},
		{"\xe2\x80\x9c", "\xe2\x80\x9d"},
		{"(base) me@host:~/src$ nvidia-smi -L\n", "\n(base) me@host:~/src$ "},
		{"PS C:\\Users\\me> nvidia-smi.exe\n", "\nPS C:\\Users\\me>"},
		{"```console\n$ sudo lspci | grep -i nvidia\n\x1b[1m", "\x1b[0m\n```"},
	};
	for (size_t i = 0; i < COUNT_OF(wrappings); i++) {
		AUTO_BUFFER wrapped = {0};
		buffer_add(&wrapped, wrappings[i][0]);
		for (const char *at = text; *at; at++)
			buffer_printf(&wrapped, "%s%c", i == 1 && *at == '\n' ? "\r" : "", *at);
		buffer_add(&wrapped, wrappings[i][1]);
		check_exactly(buffer_text(&wrapped), wanted);
	}
}

static void check_refused(const char *text, const char *cause)
{
	AUTO(questions_release) question_list questions = {0};
	struct error error;
	if (questions_parse(text, &questions, &error))
		fail_msg("'%s' was accepted", text);
	assert_text_contains(error.message, cause);
}

TEST(typed_lists)
{
	check("T4; (8, 6),RTX 4090", "75,86,89");
	check("7.5 sm_86\n9.0", "75,86,90");
	check("['Tesla T4', 'Tesla K80']", "75,37");
	check("[(7, 5), (8, 6)]", "75,86");
	check("2x RTX 3090, 4 \xc3\x97 H100, T4 x2", "86,90,75");
	check("      8 NVIDIA A100-SXM4-80GB", "80");
	check("GT 730 (3.5)", "35");
	check("A100\xc2\xa0"
	      "80 GB",
	      "80");
	check("T4:K80", "75,37");
	check("1. T4\n2. compute capability 8.6", "75,86");
	check("NVIDIA GeForce RTX 3060 with CUDA capability sm_86 is not compatible with the "
	      "current PyTorch installation.\n"
	      "The current PyTorch install supports CUDA capabilities sm_37 sm_50.",
	      "86");
	check("T4, 3.7", "75,37");
}

TEST(nvidia_smi_lists)
{
	check(SMI_LIST, "75,37");
	check(SMI_LIST SMI_LIST, "75,37");
	check("GPU 0: Tesla T4 (UUID: GPU-1) GPU 1: Tesla K80 (UUID: GPU-2)", "75,37");
	check("GPU 0: Tesla K80 GPU 1: Tesla T4", "37,75");
	check("$ nvidia-smi -L " SMI_LIST, "75,37");
	check("node7: GPU 0: Tesla T4 (UUID: GPU-1)\nnode8: GPU 0: Tesla K80", "75,37");
	check("GPU 0: NVIDIA A100-SXM4-40GB (UUID: GPU-1)\n"
	      "  MIG 3g.20gb     Device  0: (UUID: MIG-2)\n"
	      "GPU 1: Tesla K80 (UUID: GPU-3)",
	      "80,37");
	check("    Product Name          : NVIDIA L4", "89");
}

TEST(nvidia_smi_csv)
{
	check("compute_cap\n8.6\n3.7", "86,37");
	check("name, compute_cap\nGeForce GT 730, 3.5\nNVIDIA Z900, 14.0", "35,140");
	check("index;name;memory.total [MiB]\n0;Tesla T4;15360\n1;Tesla K80;11441", "75,37");
	check("name\tcompute_cap\nTesla K80\t[N/A]", "37");
	check("| name | compute_cap |\n|---|---|\n| Tesla T4 | 7.5 |", "75");
	check("0, Tesla T4, 7.5, 15360 MiB, 535.104.05\n1, Tesla K80, 3.7, 11441 MiB, 470.57",
	      "75,37");
	check_refused("name, compute_cap\nTesla T4, 7.5, Tesla K80", "more fields");
}

TEST(nvidia_smi_table)
{
	check(SMI_TABLE_HEAD
	      "|   0  Tesla V100-SXM2...  On   | 00000000:00:04.0 Off |                    0 |\n"
	      "| N/A   34C    P0    24W / 300W |      0MiB / 16160MiB |      0%      Default |\n"
	      "|   1  Tesla K80           Off  | 00000000:00:05.0 Off |                    0 |\n"
	      "| 30%   34C    P0    24W / 300W |      0MiB / 16160MiB |      0%      Default |\n"
	      "| Processes:                                                                  |\n"
	      "|    0   N/A  N/A      1234      C   python                            400MiB |\n",
	      "70,37");
	check_refused(SMI_TABLE_HEAD "|   0  NVIDIA GeForce ...  Off  | 00000000:01:00.0  On |",
		      "cut short");
	check_refused("NVIDIA A10...", "cut short");
	check("NVIDIA GeForce RTX 3050 ...", "86/89");
}

TEST(lspci)
{
	check("00:02.0 VGA compatible controller: Intel Corporation UHD Graphics 630 (rev 02)\n"
	      "01:00.0 VGA compatible controller: NVIDIA Corporation GK208B [GeForce GT 730] (rev "
	      "a1)\n"
	      "\tSubsystem: ASUSTeK Computer Inc. GK208B [GeForce GT 730]\n"
	      "01:00.1 Audio device: NVIDIA Corporation GK208 HDMI/DP Audio Controller (rev a1)\n"
	      "0000:02:00.0 3D controller [0302]: NVIDIA Corporation GA107GL [A2 / A16] "
	      "[10de:25b6]",
	      "35,86");
	check("3b:00.0 3D controller: NVIDIA Corporation TU104GL [Tesla T4] (rev a1) "
	      "af:00.0 3D controller: NVIDIA Corporation GK210GL [Tesla K80] (rev a1)",
	      "75,37");
	check("product: GA106M [GeForce RTX 3060 Mobile / Max-Q]", "86");
	check_refused("01:00.0 VGA compatible controller: NVIDIA Corporation Device 2684 (rev a1)",
		      "update-pciids");
	check_refused("00:02.0 VGA compatible controller: Intel Corporation HD 630",
		      "no NVIDIA GPU");
}

TEST(slurm_and_kubernetes)
{
	check("gpu:a100:2", "80");
	check("#SBATCH --gres=gpu:v100:1", "70");
	check("GRES\n(null)\ngpu:a100:4(S:0-1),gpu:k80:2(IDX:0,1)", "80,37");
	check("gres/gpu:h100=8", "90");
	check("gpu:v100-32:8", "70");
	check("gpu:nvidia_a100_3g.20gb:1", "80");
	check("nvidia.com/gpu.product=NVIDIA-A100-SXM4-40GB-MIG-1g.5gb", "80");
	check_refused("gpu:2", "of which kind");
	check_refused("--gres=gpu:80", "of which kind");
}

TEST(virtual_gpus)
{
	check("GRID T4-16Q, GRID V100DX-32C, GRID A100D-7-80C, GRID M60-2B4", "75,70,80,52");
	check("NVIDIA H100XM-80C, NVIDIA L40S-48Q, NVIDIA A100-1-5CME", "90,89,80");
	check("GRID RTX6000P-8Q, NVIDIA RTX6000-Ada-48Q, NVIDIA RTXA6000-48Q", "75,89,86");
}

TEST(no_gpu_is_left_out)
{
	check_refused(SMI_LIST "GPU 2: NVIDIA Z900 (UUID: GPU-7)", "Z900");
	check_refused("T4 K80", "unknown GPU");
	check_refused("T4 (K80)", "unknown GPU");
	check_refused("T4 1080ti11gb", "unknown GPU");
	check_refused("A100-PG509-200 K80", "unknown GPU");
	check_refused("7,8.6", "unknown GPU '7'");
	check_refused("CUDA Version: 12.0", "is a CUDA version");
	check_refused("GPU 0: RTX 3065 GPU 1: Tesla T4", "RTX 3065");
	check_refused("  MIG 3g.20gb Device 0: (UUID: MIG-2)", "no NVIDIA GPU");
	check_refused("name, compute_cap", "no NVIDIA GPU");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(typed_lists),	  cmocka_unit_test(nvidia_smi_lists),
		cmocka_unit_test(nvidia_smi_csv), cmocka_unit_test(nvidia_smi_table),
		cmocka_unit_test(lspci),	  cmocka_unit_test(slurm_and_kubernetes),
		cmocka_unit_test(virtual_gpus),	  cmocka_unit_test(no_gpu_is_left_out),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
