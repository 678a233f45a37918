"""The web site: a Datasette plugin, and the server that `reviewkb serve` runs."""
