"""What every report shares: `page` for HTML, `spreadsheet` for CSV, `markup` for XML, `terminal`.

Users' text stays text in all four, and a file is written whole or not at all.
"""
