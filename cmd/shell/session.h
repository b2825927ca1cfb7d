// The steps that commands have in common: read the input, complain, and settle the exit status.
#pragma once

#include "analysis/conclusion.h"
#include "cmd/shell/command.h"
#include "paste/arch_list.h"
#include "scan/learn/learn.h"

// Where an option lies in a command's settings.
#define AT(field) offsetof(struct settings, field)

// Applies the shared settings once they are parsed.
bool session_prepare(struct session *session, struct error *error);
void session_release(struct session *session);

// As a new string; NULL if there is none.
char *active_python(void);

enum payload_need { HEADERS_ONLY, WITH_PAYLOADS };

// For a command that gives a verdict, before it scans.
void session_expect_verdict(struct session *session);
// Scans the operands, or other paths, with the shared options.
void session_scan(struct session *session, enum payload_need need, struct scan *scan);
void session_scan_paths(struct session *session, const char *const paths[], size_t count,
			enum payload_need need, struct scan *scan);

// Parses each of `lists` as targets. `toolkit`, which may be 0, gives "all" its meaning.
bool session_parse_targets(const word_list *lists, unsigned toolkit, bool sm_means_ptx,
			   target_list *targets, struct error *error);
// The same with a whole context, to which it adds this machine's GPUs.
bool session_parse_targets_in(struct arch_context context, const word_list *lists,
			      target_list *targets, struct error *error);

// "fatscope: ..." on standard error.
PRINTF(2, 3) enum status session_fail(struct session *session, const char *format, ...);
// Also says where the help is.
PRINTF(2, 3) enum status session_misuse(struct session *session, const char *format, ...);

enum status status_of(enum conclusion conclusion);
// Prints the model's problems, and explains an input without device code. Returns `answer` unless
// one of those outranks it.
enum status session_conclude(struct session *session, const struct model *model,
			     enum status answer);
