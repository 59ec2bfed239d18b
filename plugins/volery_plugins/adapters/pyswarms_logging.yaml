# A logging configuration that changes nothing. Without one, pyswarms replaces the program's.
version: 1
incremental: true
