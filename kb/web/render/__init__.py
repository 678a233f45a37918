"""Review text as HTML. All of it is hostile, and only this package marks any of it as safe."""
