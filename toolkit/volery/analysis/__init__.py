"""From runs to the results section of a paper: statistics, tables, figures and the report."""
