"""The CEC suites, as the organisers' code computes them."""
