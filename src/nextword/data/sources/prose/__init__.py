"""The prose of marked-up documents, a paragraph a line. Each library is imported when needed."""
