"""The answers of use cases that `render` prints or the daemon sends: values alone, with no behaviour."""
