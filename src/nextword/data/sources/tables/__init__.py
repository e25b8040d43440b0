"""The one reader of tables: their rows from any form, and which column is which."""
