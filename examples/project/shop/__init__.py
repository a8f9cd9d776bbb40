"""A toy shop, here to be tested."""
