"""Finding messages by their words and their meaning. `engine.Searcher` is the way in."""
