"""Starting, serving, backing up and checking a board, and scoring without one."""
