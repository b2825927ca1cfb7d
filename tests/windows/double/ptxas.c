// A test double of ptxas.exe, which compiles nothing. "ptxas=hang" or "ptxas=crash" in the PTX
// injects a fault. DOUBLE_LOG gets a line for each run.
#include "tests/windows/double/posix.h"

#undef fopen

int main(int count, char *arguments[])
{
	enum { OUTPUT = 3, INPUT };
	static const char cubin[64] = "\177ELF\2\1\1\63\7\0\0\0\0\0\0\0\2\0\276";
	char text[4096] = "";
	if (count <= INPUT)
		return puts("Cuda compilation tools, release 12.4, TEST DOUBLE") < 0;
	FILE *log = fopen(getenv("DOUBLE_LOG"), "ab");
	FILE *input = fopen(arguments[INPUT], "rb");
	FILE *output = fopen(arguments[OUTPUT], "wb");
	if (!log || !input || !output || !fread(text, 1, sizeof(text) - 1, input))
		abort();
	fprintf(log, "%d ptxas\n", getpid());
	fclose(log);
	if (strstr(text, "ptxas=hang"))
		pause();
	if (strstr(text, "ptxas=crash"))
		crash();
	return fwrite(cubin, sizeof(cubin), 1, output) != 1;
}
