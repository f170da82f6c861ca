"""What every report shares: `page` for HTML, `spreadsheet` for CSV, `terminal` for the console.

Users' text stays text in all three, and a file is written whole or not at all.
"""
