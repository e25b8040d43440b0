"""Interpolating n-gram models into one."""
