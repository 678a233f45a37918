"""How comments are worded: their words, the phrases that signal something, and models that weigh both."""
