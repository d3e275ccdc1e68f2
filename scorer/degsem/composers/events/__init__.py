"""The default composer."""
