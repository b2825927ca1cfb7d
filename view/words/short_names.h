// Names for files in a table: as short as they can be, while no two are the same.
#pragma once

#include "model/model.h"

// Shortens each path to its last part, with as many folders as it takes to tell it from the others.
void paths_shorten(word_list *paths);
