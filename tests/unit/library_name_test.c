#include "known/library_name.h"

#include "known/cuda_releases.h"
#include "tests/support/test.h"

TEST(every_spelling_gives_its_stem_and_major_version)
{
	static const struct {
		const char *path, *stem;
		enum name_form form;
		unsigned major;
	} cases[] = {
		{"lib/libcublasLt.so.12", "cublaslt", NAME_SHARED_OBJECT, 12},
		{"libcublas-0123abcd.so.12.1.3", "cublas", NAME_SHARED_OBJECT, 12},
		{"libtorch_cuda.so", "torch_cuda", NAME_SHARED_OBJECT, 0},
		{"bin/cublas64_12.dll", "cublas", NAME_DLL, 12},
		{"CUDART64_110.DLL", "cudart", NAME_DLL, 11},
		{"nvinfer_10.dll", "nvinfer", NAME_DLL, 10},
		{"nvrtc64_120_0.dll", "nvrtc", NAME_DLL, 12},
		{"_C.abi3.so", "_c", NAME_MODULE, 0},
		{"_C.cp312-win_amd64.pyd", "_c", NAME_MODULE, 0},
	};
	array_each (one, cases) {
		struct library_name name = library_name_parse(one->path);
		assert_string_equal(name.stem, one->stem);
		assert_int_equal(name.form, one->form);
		assert_int_equal(name.version / VERSION(1, 0), one->major);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_spelling_gives_its_stem_and_major_version),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
