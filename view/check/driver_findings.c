// What is wrong with the driver that a program would get, in words.
#include "view/check/findings.h"

#define MISMATCH "\"system has unsupported display driver / cuda driver combination\" (error 803)"

static void describe_cure(const struct finding *finding, struct finding_words *words)
{
	const struct link *link = finding->link;
	if (link && link->step == STEP_LIBRARY_PATH)
		buffer_printf(&words->cure, "Take %s out of LD_LIBRARY_PATH.", link->folder);
	else if (link && link->step == STEP_SYSTEM)
		buffer_printf(&words->cure, "Take %s out of /etc/ld.so.conf.d, and run ldconfig.",
			      link->folder);
	else
		buffer_add(&words->cure,
			   "Remove that file. The driver must come from the machine.");
}

static void describe_wrong_driver(const struct finding *finding, struct finding_words *words)
{
	static const struct {
		const char *name, *nature, *error;
	} kinds[] = {
		[FINDING_DRIVER_STUB] = {"the driver's stub", "the toolkit's stub",
					 "\"CUDA driver is a stub library\" (error 34)"},
		[FINDING_OLD_COMPAT_DRIVER] =
			{"an old cuda-compat",
			 "from a cuda-compat that is older than the host's driver", MISMATCH},
		[FINDING_SECOND_DRIVER] =
			{"a second driver",
			 "a copy that works only with the kernel module of its own release",
			 MISMATCH},
	};
	const struct link *link = finding->link;
	words->path = link ? link->library->path : finding->text;
	buffer_printf(&words->brief, "%s %s", link ? "loads" : "this build brings",
		      kinds[finding->kind].name);
	if (!link)
		buffer_printf(&words->why, "%s may be loaded as the driver", words->path);
	else if (link->is_delayed)
		buffer_printf(&words->why, "%s is what a program gets that opens %s, through %s",
			      words->path, link->name, search_step_name(link));
	else
		buffer_printf(&words->why, "%s is loaded as the driver, through %s", words->path,
			      search_step_name(link));
	buffer_printf(&words->why, ", and is %s.", kinds[finding->kind].nature);
	buffer_add(&words->error, kinds[finding->kind].error);
	describe_cure(finding, words);
}

static void describe_compat(const struct finding *finding, struct finding_words *words)
{
	words->path = finding->text;
	buffer_add(&words->brief, "cuda-compat must stand in for the driver");
	buffer_printf(&words->why,
		      "%s is from cuda-compat, which works only on data-centre and some "
		      "professional GPUs, and only over some older drivers.",
		      finding->text);
	buffer_add(&words->error,
		   "\"forward compatibility was attempted on non supported HW\" (error 804)");
	buffer_add(&words->cure, "Install a driver that is as new, and keep cuda-compat off the "
				 "library path.");
}

static void describe_requirement(const struct finding *finding, struct finding_words *words)
{
	struct bytes first = bytes_until(bytes_slice(bytes_of(finding->text), 0, 100), ' ');
	buffer_add(&words->brief, "the image may be refused");
	buffer_printf(&words->why,
		      "Its NVIDIA_REQUIRE_CUDA asks for %.*s, and NVIDIA's container toolkit "
		      "starts it only if that is met.",
		      (int)first.size, first.data);
	buffer_printf(&words->error, "\"requirement error: unsatisfied condition: %.*s\"",
		      (int)first.size, first.data);
	buffer_add(
		&words->cure,
		"Install a newer driver, or start the container with -e NVIDIA_DISABLE_REQUIRE=1.");
}

static void describe_prohibition(const struct finding *finding, struct finding_words *words)
{
	buffer_printf(&words->claim, "%s admits no process", finding->text);
	buffer_printf(&words->why,
		      "The compute mode of %s is Prohibited, so no process can use it.",
		      finding->text);
	buffer_add(&words->error,
		   "\"CUDA-capable device(s) is/are busy or unavailable\" (error 46)");
	buffer_add(&words->cure, "As root, run 'nvidia-smi --compute-mode=DEFAULT'. On a cluster, "
				 "ask the scheduler for a GPU.");
}

bool describe_driver_finding(const struct finding *finding, struct finding_words *words)
{
	switch (finding->kind) {
	case FINDING_DRIVER_STUB:
	case FINDING_OLD_COMPAT_DRIVER:
	case FINDING_SECOND_DRIVER:
		describe_wrong_driver(finding, words);
		return true;
	case FINDING_COMPAT_DRIVER:
		describe_compat(finding, words);
		return true;
	case FINDING_IMAGE_REQUIREMENT:
		describe_requirement(finding, words);
		return true;
	case FINDING_PROHIBITED_GPU:
		describe_prohibition(finding, words);
		return true;
	case FINDING_DRIVER_FAILS:
		buffer_printf(&words->why, "The driver does not start: %s.", finding->text);
		return true;
	default:
		return false;
	}
}
