// fatscope cuobjdump: the flags, output and exit statuses of NVIDIA's tool, for the scripts that
// parse it. docs/cuobjdump.md lists the differences.
#include "base/text.h"
#include "cmd/shell/cuobjdump_options.h"
#include "cmd/shell/help.h"
#include "cmd/shell/session.h"
#include "export/cuobjdump/files.h"
#include "view/words/problems.h"

// To cuobjdump, a file too short for a magic number is damaged. It may be a build that failed.
static bool check_input(const struct cuobjdump_job *job)
{
	enum { MAGIC_BYTES = 4 };
	const char *path = job->settings->path;
	struct file_status status;
	struct error error;
	if (text_equal(path, "-"))
		return true;
	if (!file_status(path, &status, NULL, &error)) {
		if (strchr(path, ':')) // it may name a member
			return true;
		cuobjdump_say(job->screen, "fatal", "Could not open input file '%s'",
			      job->shown_path);
		return false;
	}
	if (status.type != FILE_REGULAR || status.size >= MAGIC_BYTES)
		return true;
	cuobjdump_say(job->screen, "fatal", "Invalid fatbin header in '%s'", job->shown_path);
	return false;
}

static enum status conclude(const struct cuobjdump_job *job)
{
	AUTO_BUFFER text = {0};
	bool has_containers = false;
	vector_each (file, &job->scan->model.files) {
		has_containers |= file->containers.count > 0;
		vector_each (problem, &file->problems)
			cuobjdump_say(job->screen, problem->is_warning ? "warning" : "fatal",
				      "%s: %s", file->node->path, problem_text(problem, &text));
	}
	if (job->stopped || model_has_errors(&job->scan->model))
		return STATUS_CUOBJDUMP_FATAL;
	if (!has_containers) {
		cuobjdump_say(job->screen, "info", "File '%s' does not contain device code",
			      job->shown_path);
		return STATUS_CUOBJDUMP_NO_CODE;
	}
	array_each (series, job->series)
		if (series->is_wanted && !series->count)
			cuobjdump_say(job->screen, "info",
				      "No %s file found to extract from '%s'. "
				      "You may try with -all option.",
				      series->label, job->shown_path);
	return STATUS_YES;
}

// PACKAGE:MEMBER gives the names that the member would give on its own.
static const char *stem_path_of(const char *path)
{
	const char *colon = strrchr(path, ':');
	if (text_equal(path, "-"))
		return "stdin";
	return path_base_name(colon && !file_exists(path) ? colon + 1 : path);
}

static enum status examine(struct session *session, const struct cuobjdump_settings *settings)
{
	AUTO_SCAN scan = {0};
	AUTO_FREE char *absolute = path_absolute(settings->path);
	AUTO(cuobjdump_job_release)
	struct cuobjdump_job job = {
		.screen = &session->screen,
		.settings = settings,
		.scan = &scan,
		.shown_path = text_equal(settings->path, "-") ? STANDARD_INPUT_NAME : absolute,
		.stem_path = stem_path_of(settings->path),
	};
	if (!absolute || !check_input(&job))
		return STATUS_CUOBJDUMP_FATAL;
	cuobjdump_job_prepare(&job);
	session->shared.scan.only_containers = true;
	session_scan_paths(session, &settings->path, 1, WITH_PAYLOADS, &scan);
	cuobjdump_show_files(&job);
	return conclude(&job);
}

// Triton takes a cuobjdump only if this has "release N.N".
static void print_version(struct output *out)
{
	print_line(out, PLAIN, "cuobjdump: fatscope %s", FATSCOPE_VERSION);
	print_line(out, PLAIN, "Gives the output of NVIDIA's cuobjdump, release 13.2");
}

static enum status run(struct session *session, void *own)
{
	struct cuobjdump_settings *settings = own;
	struct error error;
	if (!cuobjdump_parse(session->command->options, &session->operands, settings, &error)) {
		cuobjdump_say(&session->screen, "fatal", "%s", error.message);
		return STATUS_CUOBJDUMP_FATAL;
	}
	if (settings->help)
		help_command(&session->screen.out, session->command);
	else if (settings->version)
		print_version(&session->screen.out);
	else
		return examine(session, settings);
	return STATUS_YES;
}

#undef AT
#define AT(field) offsetof(struct cuobjdump_settings, field)

const struct command cuobjdump_command = {
	.name = "cuobjdump",
	.summary = "stand in for NVIDIA's cuobjdump, on any target and any package",
	.usage = "[OPTION]... PATH",
	.description =
		"Takes cuobjdump's flags, and gives the output and file names of its version "
		"13.2.\n"
		"It also reads what that refuses: old targets, Windows files and packages.\n"
		"A link to fatscope that is named cuobjdump runs this command.\n"
		"\n"
		"The exit statuses are cuobjdump's too: 0 for success, 1 for wrong usage or bad\n"
		"input, and 255 when there is no device code.",
	.examples = {{"fatscope cuobjdump -lelf libtorch_cuda.so", "list the cubins"},
		     {"fatscope cuobjdump -xelf all -arch sm_35 kernels.dll",
		      "write one target's cubins into this folder"},
		     {"fatscope cuobjdump -res-usage kernels.o",
		      "registers and memory of each kernel"}},
	.options = {FLAG("list-elf", 0, AT(list_elf), "or -lelf: list the cubins"),
		    FLAG("list-ptx", 0, AT(list_ptx), "or -lptx: list the PTX"),
		    FLAG("list-text", 0, AT(list_text), "or -ltext: list each function's code"),
		    VALUE("extract-elf", 0, LIST, AT(extract_elf), "LIST",
			  "or -xelf: write cubins whose names hold these, or all"),
		    VALUE("extract-ptx", 0, LIST, AT(extract_ptx), "LIST",
			  "or -xptx: write PTX whose names hold these, or all"),
		    VALUE("extract-text", 0, LIST, AT(extract_text), "LIST",
			  "or -xtext: write code whose names hold these, or all"),
		    FLAG("dump-elf", 0, AT(elf), "or -elf: print each cubin's sections"),
		    FLAG("dump-ptx", 0, AT(ptx), "or -ptx: print the PTX"),
		    FLAG("dump-sass", 0, AT(sass),
			 "or -sass: print machine code, through nvdisasm"),
		    FLAG("dump-resource-usage", 0, AT(resources),
			 "or -res-usage: print registers and memory"),
		    FLAG("dump-elf-symbols", 0, AT(symbols),
			 "or -symbols: print the symbols of each cubin"),
		    VALUE("function", 0, LIST, AT(functions), "LIST",
			  "or -fun: only these mangled names, in -res-usage and -sass"),
		    VALUE("gpu-architecture", 0, TEXT, AT(arch), "SM",
			  "or -arch: only this target, such as sm_35"),
		    FLAG("all-fatbin", 0, AT(all), "or -all: relocatable code too"),
		    FLAG("version", 'V', AT(version),
			 "print fatscope's version, and the release it follows")},
	.settings_size = sizeof(struct cuobjdump_settings),
	.operands_are_optional = true,
	.parses_own_arguments = true,
	.run = run,
};
