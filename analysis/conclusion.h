// The short answer of a command that asks a question.
#pragma once

enum conclusion { CONCLUSION_YES, CONCLUSION_NO, CONCLUSION_CANNOT_TELL };
