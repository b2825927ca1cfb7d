// What a worker process is asked, and what it answers. The backends run only in workers.
#pragma once

#include "base/buffer.h"
#include "jit/worker/devices.h"

enum backend_kind { BACKEND_DRIVER, BACKEND_PTXAS, BACKEND_DEVICE_LIST };

// What a worker needs to know to start.
struct worker_setup {
	enum backend_kind backend;
	const char *ptxas, *nvlink; // either may be NULL
	uint32_t sm;		    // what those two work for
	int device;
	bool cache;
};

enum task_kind {
	TASK_PTX,
	TASK_CONTAINER, // if it has no image but has inputs, those are linked in its place
	TASK_LINK,	// only inputs
	TASK_LOOKUP,	// a container, which must hold the kernels
	TASK_PROBE,
	TASK_DESCRIBE, // the next GPU of the device list
};

// In a worker, a NUL follows each of the bytes.
struct task {
	enum task_kind kind;
	bool is_exact; // a target ends in `a`
	uint32_t input_count;
	struct bytes image;
	struct bytes kernels; // their names, each ended by a NUL
	struct bytes inputs;  // of a device link: see link_input_take()
	struct bytes folder;  // an empty one, for nvlink's files
};

enum input_form { INPUT_CUBIN, INPUT_PTX, INPUT_CONTAINER };

struct link_input {
	enum input_form form;
	bool is_exact;
	uint32_t container; // its number, for messages
	struct bytes code;  // once taken, it is aligned and a NUL follows it
};

void link_input_append(struct buffer *inputs, struct link_input input);
// False at the end.
bool link_input_take(struct bytes *inputs, struct link_input *input);

// Why code did not load.
enum cause {
	CAUSE_NONE,
	// Found without trying.
	CAUSE_OTHER_GPU,
	CAUSE_RELOCATABLE,
	CAUSE_OBFUSCATED,
	CAUSE_INPUT_WITHOUT_IMAGE,
	// The code's fault, or the probe's.
	CAUSE_INVALID_PTX,
	CAUSE_NEW_ISA,
	CAUSE_NO_IMAGE,
	CAUSE_BAD_IMAGE,
	CAUSE_UNRESOLVED,
	CAUSE_DEVICE_SYNC,
	CAUSE_MIXED_CDP,
	CAUSE_LINK_FAILED,
	CAUSE_LOST_IN_LINK,
	CAUSE_NO_KERNEL,
	CAUSE_WRONG_OUTPUT,
	CAUSE_PROBE_TRAPPED,
	CAUSE_TIMEOUT,
	CAUSE_CRASH,
	// This module cannot be judged here.
	CAUSE_UNREADABLE,
	CAUSE_UNCLEAR_LINK,
	CAUSE_UNFIT_PTXAS,
	CAUSE_UNFIT_NVLINK,
	CAUSE_NO_MEMORY,
	CAUSE_UNEXPECTED,
	// No module can. The log is a sentence that says why.
	CAUSE_MACHINE,
	CAUSE_COUNT,
};

static inline bool cause_says_nothing_of_code(enum cause cause)
{
	return cause >= CAUSE_UNREADABLE;
}

// How NVIDIA's compiler and linker word some complaints.
#define NEW_ISA_IN_LOG "Unsupported .version"
#define UNRESOLVED_IN_LOG "Unresolved extern"
#define UNDEFINED_IN_LOG "Undefined reference"
// The file's own link succeeded, so this means that we have mixed the inputs of several.
#define DEFINED_TWICE_IN_LOG "Multiple definition"

// Who does the compiling.
struct tester {
	struct device device; // for ptxas, only the number
	unsigned cuda;	      // the VERSION of the driver or of ptxas; 0 if it is not known
	int device_count;
	struct driver_file file;
};

// Sent as it is: both ends are the same program.
struct reply {
	enum cause cause;
	bool needs_new_worker;
	bool is_misuse; // it could not start because of the setup
	uint32_t kernels;
	uint32_t linked_inputs; // 0 unless a link was begun
	double seconds;
	struct tester tester; // in a worker's first reply, and for TASK_DESCRIBE
	char error[64];	      // the driver's name for it
	char log[8 * KIB];
};

struct backend {
	size_t state_bytes; // its zeroed struct, which each of these is given
	// The setup outlives the state.
	bool (*open)(void *state, const struct worker_setup *setup, struct tester *tester,
		     struct error *error);
	void (*perform)(void *state, const struct task *task, struct reply *reply);
	void (*close)(void *state); // may be NULL
};

extern const struct backend driver_backend, ptxas_backend, device_list_backend;

// Sets the cause and adds a line to the log.
PRINTF(3, 4) void reply_fail(struct reply *reply, enum cause cause, const char *format, ...);

// A phrase in a log, and what it means. A table of them ends with a zeroed row.
struct complaint {
	const char *phrase;
	enum cause cause;
};

// That of the first phrase that is in the log.
enum cause cause_in_log(const char *log, const struct complaint *complaints, enum cause otherwise);
