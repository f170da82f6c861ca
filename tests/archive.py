"""A data folder that holds nothing but an archive."""

from backcourt_stream.library.folder import open_store


def write_archive(folder, entries):
    with open_store(folder) as store:
        for entry in entries:
            store.archive(entry, store.session_row(entry.content.match, 0, is_start=True))
            store.commit()
    return folder
