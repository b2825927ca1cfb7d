// The role of each container, as an ordered array of rules.
#pragma once

#include "analysis/rules/requirements.h"

// By the first rule that fits, with the traits as they stand.
enum reason container_reason(const struct file_requirements *needs, const struct requirement *row);
row_test container_must_load, container_has_only_suffixed;
// It is bare, or for single GPUs.
row_test container_could_be_excused;
