#include "cmd/shell/interruption.h"

static volatile sig_atomic_t caught;

static void on_stop_request(int request)
{
	caught = request;
}

const volatile sig_atomic_t *interruption_defer(struct interruption *interruption)
{
	caught = 0;
	interruption->usual = stop_requests_handle(on_stop_request);
	return &caught;
}

void interruption_end(struct interruption *interruption)
{
	stop_requests_handle(interruption->usual);
	interruption->caught = caught;
}

void interruption_pass_on(const struct interruption *interruption)
{
	if (interruption->caught && interruption->usual)
		interruption->usual(interruption->caught);
	else if (interruption->caught)
		stop_request_obey(interruption->caught, "");
}
