"""What a dive found and covered: its result folder, the exports and the report."""
