"""Work in: unpack a download, tell whose each file is, and place it in `submitted/`."""
