"""The dossier: what a coach wants to know of one team, from any number of its matches.

`team` gathers the attacks. `front_page`, `attack`, `plays`, `shooting`, `defence` and `stoppages`
add the pages to a document. They leave out whatever the data cannot give, and `data_quality` says
what that is.
"""
