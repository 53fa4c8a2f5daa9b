"""Reading the files of spreadsheets and statistics packages. These need the "formats" extra."""
