"""Works out what each call, import and base class refers to, across files, knowing no language or library."""
