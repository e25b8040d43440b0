"""Path rules: mining them, and following them."""
