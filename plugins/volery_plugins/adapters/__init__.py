"""Other libraries' optimizers under the rules of a run, one library a file."""
