// Will it load on a GPU? The answer goes from containers to files, builds and the whole.
#pragma once

#include "analysis/rules/requirements.h"
#include "analysis/verdict/images.h"

// Best first.
enum verdict { VERDICT_NATIVE, VERDICT_JIT, VERDICT_UNCERTAIN, VERDICT_PARTIAL, VERDICT_NONE };

static inline const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = {"native", "jit", "uncertain", "partial", "none"};
	return names[verdict];
}

static inline bool verdict_is_yes(enum verdict verdict)
{
	return verdict <= VERDICT_JIT;
}

enum driver_fault { DRIVER_FITS, DRIVER_PREDATES_GPU, DRIVER_DROPPED_GPU };

struct file_verdict {
	const struct file_requirements *needs;
	enum verdict verdict;  // of the file by itself
	enum verdict effect;   // on its build, if it counts
	bool has_kernels;      // or may have: without, the file has no verdict
	bool counts;	       // it is neither excused, nor passed over for another of its set
	bool has_working_copy; // it fails, but the program may load one for another CUDA version
	bool has_native_copy;  // another copy, for another CUDA, needs no JIT
	bool is_working_copy;

	// Required containers. The first three include those without kernels, which saves decoding.
	size_t native, jit, doubtful;
	row_list lacking; // those with a kernel somewhere, and no usable image
	// Excused containers without a usable image, and those of them that only the driver stops.
	size_t excused, excused_blocked;

	// The one that explains the verdict, of each outcome; `entry` is NULL if there is none.
	struct image_choice blocked, doubt, jitted, loaded;
	bool has_missing;  // a lacking container has no image at all
	bool lost_in_link; // the lacking containers are inputs of the device link
	bool is_relinked;  // the driver must link it again from those inputs
	bool has_wrong_cpu;
	bool is_pruned_away;	  // its mark says that it is not for this GPU
	bool has_old_nvidia_code; // linked into it, and left to the JIT
	struct driver_need need;  // of the images that would be loaded

	struct diagnosis *diagnosis; // analysis/verdict/diagnosis.h adds it, for check
};

// Whether it fails whole, and only the program can tell whether that matters.
static inline bool fails_only_if_used(const struct file_verdict *result)
{
	return result->counts && result->verdict == VERDICT_NONE &&
	       result->effect == VERDICT_UNCERTAIN && !result->has_working_copy;
}

struct build_verdict {
	enum verdict verdict;
	bool has_kernels;
	bool counts; // false if all its files are excused; the verdict is then theirs
	const struct file_verdict *decisive;
	unsigned oldest_driver;
};

// Something that has no image, and is excused.
struct exception {
	const struct file_requirements *needs;
	enum reason reason;
	size_t containers; // 0 for the whole file
};

struct answer {
	struct platform platform;
	enum verdict verdict;
	enum driver_fault driver_fault;
	size_t counted; // files
	// Drivers, as CUDA versions: the oldest for the code that counts, and for its cubins alone.
	unsigned code_needs, cubins_need;
	unsigned oldest_driver; // for that code and the GPU itself; 0 where nothing would load
	VECTOR(struct file_verdict) files;   // by file of the model
	VECTOR(struct build_verdict) builds; // by build of the requirements
	VECTOR(struct exception) exceptions;
};

#define AUTO_ANSWER AUTO(answer_release) struct answer

// The answer must not outlive the requirements.
void answer_make(const struct requirements *requirements, struct platform platform,
		 struct wants *wants, struct answer *answer);
void answer_release(struct answer *answer);
