"""Changes to a plan, and the climb that tries them."""
