"""Tables as people and vendors save them: their bytes, their header and what their cells mean."""
