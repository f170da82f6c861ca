"""After the match: the report, and exports for video tools, spreadsheets and classifiers."""
