#include "model/demangler.h"

#include "base/parallel.h"
#include "base/text.h"
#include "fatbin/kernel_name.h"

static bool make_room(struct demangler *demangler, size_t count)
{
	while (demangler->done.count < count)
		if (!vector_add(&demangler->done, NULL))
			return false;
	while (demangler->fitted.count < count)
		if (!vector_add(&demangler->fitted, (struct fitted_name){0}))
			return false;
	return true;
}

static void demangle_into_place(struct demangler *demangler, const struct name *name)
{
	AUTO_BUFFER text = {0};
	AUTO_BUFFER stable = {0};
	enum demangling result = kernel_name_demangle(name->text, &demangler->job->limits, &text);
	demangler->job->too_long += result == INPUT_TOO_LONG;
	demangler->job->too_large += result == OUTPUT_TOO_LONG;
	if (demangler->stabilizes)
		kernel_name_stabilize(buffer_view(&text), &stable);
	demangler->done.items[name->number] =
		string_from(buffer_view(demangler->stabilizes ? &stable : &text));
}

const char *demangled(struct demangler *demangler, const struct name *name)
{
	if (!make_room(demangler, (size_t)name->number + 1))
		return name->text;
	if (!demangler->done.items[name->number])
		demangle_into_place(demangler, name);
	return demangler->done.items[name->number] ? demangler->done.items[name->number]
						   : name->text;
}

const char *name_to_fit(struct demangler *demangler, const char *name, size_t width)
{
	if (demangler->job->keeps_whole)
		return name;
	kernel_name_shorten(bytes_of(name), MIN(width, WIDEST_NAME), &demangler->scratch);
	return buffer_text(&demangler->scratch);
}

const char *demangled_to_fit(struct demangler *demangler, const struct name *name, size_t width)
{
	const char *whole = demangled(demangler, name);
	if (demangler->job->keeps_whole || !make_room(demangler, (size_t)name->number + 1))
		return whole;
	struct fitted_name *fitted = &demangler->fitted.items[name->number];
	if (!fitted->text || fitted->width != width) {
		AUTO_BUFFER text = {0};
		kernel_name_shorten(bytes_of(whole), MIN(width, WIDEST_NAME), &text);
		free(fitted->text);
		*fitted = (struct fitted_name){string_from(buffer_view(&text)), width};
	}
	return fitted->text ? fitted->text : name->text;
}

struct preparation {
	struct demangler *demangler;
	const struct names *names;
	size_t width; // or 0, to leave them whole
};

static void prepare_one(void *context, size_t index, unsigned worker UNUSED)
{
	const struct preparation *preparation = context;
	const struct name *name = preparation->names->all.items[index];
	if (preparation->width)
		demangled_to_fit(preparation->demangler, name, preparation->width);
	else
		demangled(preparation->demangler, name);
}

void demangler_prepare_to_fit(struct demangler *demangler, const struct model *model, size_t width)
{
	struct preparation preparation = {demangler, &model->kernel_names, width};
	size_t count = model->kernel_names.all.count;
	if (make_room(demangler, count))
		parallel_for(count, demangler->job->threads, prepare_one, &preparation);
}

void demangler_prepare(struct demangler *demangler, const struct model *model)
{
	demangler_prepare_to_fit(demangler, model, 0);
}

void demangler_release(struct demangler *demangler)
{
	vector_each (text, &demangler->done)
		free(*text);
	free(demangler->done.items);
	vector_each (fitted, &demangler->fitted)
		free(fitted->text);
	free(demangler->fitted.items);
	buffer_release(&demangler->scratch);
}

static bool text_fits(const char *pattern, const char *text)
{
	// A pasted signature has stars too, so a part of a name is tried first.
	return strstr(text, pattern) || (strpbrk(pattern, "*?") && text_matches(pattern, text));
}

bool kernel_matches(struct demangler *demangler, const struct name *name, const word_list *patterns)
{
	vector_each (pattern, patterns)
		if (text_fits(*pattern, name->text) ||
		    text_fits(*pattern, demangled(demangler, name)))
			return true;
	return !patterns->count;
}
