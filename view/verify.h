// verify's result as text and as JSON.
#pragma once

#include "analysis/verdict/verify.h"
#include "paste/arch_list.h"
#include "view/out/screen.h"

struct verify_view {
	struct screen *screen;
	const struct verify_request *request;
	const struct verification *verification;
	const two_meanings_list *two_meanings;
	bool verbose;
	bool has_only_bare_numbers; // in the lists that were typed
};

void verify_show(const struct verify_view *view);
