"""The logic that holds changes to a project's rules: rule checks, reviews, tasks, patches and the stop gate."""
