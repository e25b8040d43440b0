"""Binary trees over a vocabulary."""
