"""A knowledge base as tools for coding assistants, over the Model Context Protocol."""
