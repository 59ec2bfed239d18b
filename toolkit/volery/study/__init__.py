"""Studies: definition → plan → runs → store."""
