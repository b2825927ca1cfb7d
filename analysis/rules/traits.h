// What the rules must know of one file, found without a look at any other.
#pragma once

#include "analysis/rules/requirements.h"

// Makes its rows too. The file and its library must be filled in.
void traits_find(const struct rules *rules, struct wants *wants, struct file_requirements *needs);
