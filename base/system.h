// What each system calls things. The functions that differ are in base/posix/ and base/windows/,
// of which the Makefile builds one.
//
// On both, a path is UTF-8 or raw bytes, with '/' between its parts: "C:/Users/me".
#pragma once

#ifdef _WIN32
#include "base/windows/system.h"
#else
#include "base/posix/system.h"
#endif

// Defines `const char name[]`: the file's text and a NUL. The path is from the project's root.
// mk/embed.mk makes the object depend on the file.
#define EMBED_TEXT(name, path)                                                                     \
	__asm__(ENTER_CONSTANTS "\n" #name ": .incbin \"" path "\"\n.byte 0\n" LEAVE_CONSTANTS);   \
	extern const char name[] FILE_SCOPE_SYMBOL
