"""The unwritten rules of a project: requests that recur, and that authors accept."""
