#include "model/environment.h"

const char *environment_keep(struct environment *environment, struct bytes text)
{
	const struct name *kept = names_add(&environment->texts, text);
	return kept ? kept->text : "";
}

void environment_release(struct environment *environment)
{
	vector_each (load, &environment->loads)
		free(load->links.items);
	free(environment->links.items);
	free(environment->loads.items);
	free(environment->compilers.items);
	free(environment->remarks.items);
	names_release(&environment->texts);
}
