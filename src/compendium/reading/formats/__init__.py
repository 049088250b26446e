"""Each kind of file as a table: a header and rows, whatever those mean."""
