"""Results as text and Markdown, for the command line and MCP alike."""
