"""A small web shop on headcount. README.md says how to start it and where to begin reading."""
