"""Pictures and notebook outputs. Nothing else in the package draws."""
