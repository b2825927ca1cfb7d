// The GPUs and the driver that a command is asked about: those named, or else this machine's.
#pragma once

#include "analysis/verdict/check.h"
#include "cmd/shell/session.h"
#include "jit/worker/devices.h"

struct audience_options {
	word_list gpus;
	const char *driver;
};

#define GPU_OPTION(at, help)                                                                       \
	VALUE("gpu", 'g', LIST, (at) + offsetof(struct audience_options, gpus), "GPU", help)
#define DRIVER_OPTION(at)                                                                          \
	VALUE("driver", 'd', TEXT, (at) + offsetof(struct audience_options, driver), "VERSION",    \
	      "535, 535.183.01 or cuda12.2")

// It must not be moved.
struct audience {
	struct check_request request;
	struct devices devices;
	struct error no_gpu; // why the machine has none
	struct machine machine;
};

// Sets the request's rules, questions and driver. It complains if it fails.
bool audience_parse(struct session *session, const struct audience_options *options,
		    struct audience *audience);
// If none was named, takes this machine's; without one, the request becomes a survey.
void audience_complete(const struct audience_options *options, struct audience *audience);
// Both, for a command that needs particular GPUs.
bool audience_settle(struct session *session, const struct audience_options *options,
		     struct audience *audience);
// For a command that can look through the eyes of one GPU. Its number stays 0 if none was named.
bool audience_one_platform(struct session *session, const struct audience_options *options,
			   struct platform *platform);
// CPU_NONE if they are in machines of both kinds.
enum cpu audience_host_cpu(const struct audience *audience);
// Wheels for a GPU that only Arm machines have are for Arm, unless the user says otherwise.
void audience_choose_platform(const struct audience *audience, struct index_options *options);
void audience_release(struct audience *audience);
