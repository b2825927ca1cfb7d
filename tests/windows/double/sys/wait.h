// See ../posix.h.
