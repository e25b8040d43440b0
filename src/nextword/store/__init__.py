"""Result folders, and the job and runtime that write them."""
