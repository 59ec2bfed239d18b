"""The three papers' applications: river discharge, sea level and pipeline leaks."""
