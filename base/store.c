#include "base/store.h"

static bool open_on_disk(const struct store *store, struct open_store *opened, struct error *error)
{
	if (!file_open_regular(store->address, &opened->file, error))
		return false;
	opened->source = file_source(&opened->file);
	return true;
}

static bool open_bytes(const struct store *store, struct open_store *opened,
		       struct error *error UNUSED)
{
	opened->source =
		source_of_bytes((struct bytes){store->address, (size_t)store->status.size});
	return true;
}

struct store store_on_disk(const char *path)
{
	return (struct store){.open = open_on_disk, .address = path};
}

struct store store_of_bytes(struct bytes bytes)
{
	return (struct store){.open = open_bytes, .address = bytes.data, .status.size = bytes.size};
}

static bool open_source(const struct store *store, struct open_store *opened,
			struct error *error UNUSED)
{
	opened->source = *(const struct source *)store->address;
	return true;
}

struct store store_of_source(const struct source *source)
{
	return (struct store){.open = open_source, .address = source};
}

const char *store_path(const struct store *store)
{
	return store->open == open_on_disk ? store->address : NULL;
}

bool store_open(const struct store *store, struct open_store *opened, struct error *error)
{
	*opened = (struct open_store){.again = *store};
	if (!store->open(store, opened, error))
		return false;
	if (store->was_opened)
		return store_check_unchanged(opened, error);
	opened->again.was_opened = true;
	if (opened->file.is_open)
		opened->again.status = opened->file.status;
	return true;
}

bool store_check_unchanged(const struct open_store *opened, struct error *error)
{
	return !opened->file.is_open ||
	       file_check_unchanged(&opened->file, &opened->again.status, error);
}

void store_expect_hops(const struct open_store *opened, bool hopping)
{
	if (opened->file.is_open)
		file_expect_hops(&opened->file, hopping);
}

void store_close(struct open_store *opened)
{
	if (opened->close)
		opened->close(opened);
	opened->close = NULL;
	file_close(&opened->file);
}
