"""The platforms that host review. `base.Forge` says what each provides, and `registry` lists them."""
