"""Why a line, a range of lines, a function or a commit is as it is."""
