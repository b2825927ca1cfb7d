#include "paste/driver_text.h"

#include "tests/support/test.h"

TEST(pasted_versions_are_read)
{
	static const struct {
		const char *text;
		unsigned number, cuda;
	} cases[] = {
		{"\xef\xbb\xbf\xe2\x80\x9c"
		 "535.183.01\xe2\x80\x9d\r\n",
		 535, 1202},
		{"Driver Version: 535.183.01", 535, 1202},
		{"| NVIDIA-SMI 535.183.01  Driver Version: 535.183.01  CUDA Version: 12.2 |", 535,
		 1202},
		{"| NVIDIA-SMI 550.54.10  Driver Version: 537.13  CUDA Version: 12.2 |", 537, 1202},
		{"NVIDIA-SMI 470.57.02  Driver Version: 470.57.02  CUDA Version: 12.4", 470, 1104},
		{"NVIDIA-SMI 540.4.0  Driver Version: 540.4.0  CUDA Version: 12.6", 540, 1206},
		{"NVIDIA-SMI 540.2.0  Driver Version: N/A  CUDA Version: 12.2", 0, 1202},
		{"Driver Version: 700.10  CUDA Version: 15.1", 700, 1501},
		{"$ nvidia-smi --query-gpu=driver_version "
		 "--format=csv\ndriver_version\n550.54\n550.54",
		 550, 1204},
		{"Tesla T4, 350.00 W, 8.6, 550.54.15", 550, 1204},
		{"NVRM version: NVIDIA UNIX x86_64 Kernel Module  470.57.02  Tue Jul 13 2021\n"
		 "GCC version:  gcc version 9.3.0",
		 470, 1104},
		{"nvidia-driver-535-server", 535, 1202},
		{"535.183.01-0ubuntu1", 535, 1202},
		{"NVIDIA-Linux-x86_64-570.86.10.run", 570, 1208},
		{"31.0.15.3623", 536, 1202},
		{"cuda-12.2", 0, 1202},
		{"12.2.1", 0, 1202},
	};
	array_each (row, cases) {
		struct driver driver;
		struct error error;
		if (!driver_parse(row->text, &driver, &error))
			fail_msg("'%s' was refused: %s", row->text, error.message);
		if (driver.number != row->number || driver.cuda != row->cuda)
			fail_msg("'%s' gave %u for CUDA %u", row->text, driver.number, driver.cuda);
	}
}

TEST(what_cannot_be_a_version_is_refused_with_its_cause)
{
	static const char *const cases[][2] = {
		{"470-1", "not a driver version"},
		{"4701", "not a driver version"},
		{"5 35", "not a driver version"},
		{"6.1", "not a driver version"},
		{"35.4.1", "L4T"},
		{"r36.3", "L4T"},
		{"# R35 (release), REVISION: 4.1", "L4T"},
		{"JetPack 6.0", "JetPack"},
		{"Cuda compilation tools, release 12.2, V12.2.140", "toolkit"},
		{"535.183.01\n470.57.02", "several drivers"},
		{"Driver Version: 450.80.02\nDriver Version: 450.51.05", "several drivers"},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct driver driver;
		struct error error;
		if (driver_parse(cases[i][0], &driver, &error))
			fail_msg("'%s' was accepted", cases[i][0]);
		assert_text_contains(error.message, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(pasted_versions_are_read),
		cmocka_unit_test(what_cannot_be_a_version_is_refused_with_its_cause),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
