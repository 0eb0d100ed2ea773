"""Each command's arguments and work. Each imports what it needs late, so that --help is instant."""
