"""What every report shares.

A command builds one `document`, and a renderer shows it: `terminal`, `html` or `app`. Data for
other programs is written by `spreadsheet` (CSV) and `markup` (XML). Users' text stays text in all
of them, and a file is written whole or not at all.
"""
