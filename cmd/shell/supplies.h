// Operands that are no paths: URLs, requirements, and the files that -r names.
#pragma once

#include "cmd/shell/session.h"

// Replaces each by a name that may be shown, and tells the scan what it stands for. It complains
// if it fails. Nothing touches the network unless there is such an operand.
bool supplies_resolve(struct session *session, bool with_dependencies, bool as_one_stack);

// Reads the user's settings, at the first call.
struct uv *session_uv(struct session *session);
// The result borrows from the wheel.
struct supplied supplied_wheel(const struct wheel *wheel);
void supply_add_stack(struct supply *supply, const struct stack *stack);
void supplies_release(struct session *session);
