"""One module a question, with `answer(reading, params)`. It changes nothing, and may be run twice for one answer."""
