#include "cmd/interruption.h"

#include "base/memory.h"

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t caught;

static void on_signal(int signal_number)
{
	caught = signal_number;
}

const volatile sig_atomic_t *interruption_defer(struct interruption *interruption)
{
	struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
	caught = 0;
	for (size_t i = 0; i < COUNT_OF(signals); i++)
		if (sigaction(signals[i], NULL, &interruption->usual[i]) == 0 &&
		    interruption->usual[i].sa_handler != SIG_IGN)
			sigaction(signals[i], &action, NULL);
	return &caught;
}

void interruption_end(struct interruption *interruption)
{
	for (size_t i = 0; i < COUNT_OF(signals); i++)
		sigaction(signals[i], &interruption->usual[i], NULL);
	interruption->caught = caught;
}

void interruption_pass_on(const struct interruption *interruption)
{
	if (interruption->caught)
		raise(interruption->caught);
}
