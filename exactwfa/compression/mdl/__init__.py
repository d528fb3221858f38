"""Description lengths of weighted languages, and the search for a short one."""
